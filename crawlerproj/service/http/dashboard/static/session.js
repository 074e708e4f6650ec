// Renews a page's sign-in without leaving it, so that what was typed into its form stays there.

const TOKEN = "[name=csrf_token]";
const workspaceOf = (page) => page.querySelector("[data-workspace]")?.textContent;

async function load(address, options) {
  const response = await fetch(address, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Shows a page's sign-in form in a dialog. Gives what was entered, or null if it was closed.
function ask(page) {
  const dialog = document.createElement("dialog");
  const form = page.querySelector("main form");
  form.querySelector("[data-renewal]").hidden = false;
  form.querySelector("[data-renewal] b").textContent = workspaceOf(document);
  dialog.ariaLabel = "Sign in";
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(null));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      resolve(new URLSearchParams(new FormData(form)));
    });
  }).finally(() => dialog.remove());
}

// Gives the page's forms the token of a session in its workspace. False if the user gives up.
export async function renewSession() {
  let page = await load("/"); // Another tab may have signed in already.
  while (workspaceOf(page) !== workspaceOf(document)) {
    const body = await ask(page.querySelector("[data-renewal]") ? page : await load("/sign-in"));
    if (!body) return false;
    page = await load("/sign-in", { method: "POST", body });
  }
  for (const field of document.querySelectorAll(TOKEN)) field.value = page.querySelector(TOKEN).value;
  return true;
}
