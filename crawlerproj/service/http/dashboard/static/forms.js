// Sends a form marked `data-in-place` without leaving the page. The server never sends back a
// header's value or a file, so this is what keeps them over a preview, a refusal or a new sign-in.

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
async function renewSession() {
  let page = await load("/"); // Another tab may have signed in already.
  while (workspaceOf(page) !== workspaceOf(document)) {
    const body = await ask(page.querySelector("[data-renewal]") ? page : await load("/sign-in"));
    if (!body) return false;
    page = await load("/sign-in", { method: "POST", body });
  }
  for (const field of document.querySelectorAll(TOKEN)) field.value = page.querySelector(TOKEN).value;
  return true;
}

// Posts a form, again if its sign-in had ended. Gives null if the user doesn't sign in.
async function post(form, button) {
  const address = button?.getAttribute("formaction") ?? form.action;
  const send = () => fetch(address, { method: "POST", body: new FormData(form, button) });
  const response = await send();
  const isRefused = [401, 403].includes(response.status);
  if (!isRefused && new URL(response.url).pathname !== "/sign-in") return response;
  return (await renewSession()) ? send() : null;
}

// Shows the answer to a form. A refusal that has no form in it is given as text, to keep this one.
async function show(response, form) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok && !page.querySelector("main form")) {
    return [...page.querySelector("main").querySelectorAll("h1, p")]
      .map((it) => it.textContent.trim())
      .join(": ");
  }
  const main = document.querySelector("main");
  main.replaceChildren(...page.querySelector("main").childNodes);
  document.title = page.title;
  for (const typed of form.querySelectorAll("[data-kept]")) {
    const blank = document.getElementById(typed.id);
    if (!blank) continue;
    typed.ariaInvalid = blank.ariaInvalid;
    blank.replaceWith(typed);
  }
  for (const note of main.querySelectorAll("[data-withheld]")) note.remove();
  for (const { id } of form.querySelectorAll("details[open]")) {
    document.getElementById(id)?.setAttribute("open", "");
  }
  const next = main.querySelector("[autofocus]") ?? main;
  next.focus({ preventScroll: true });
  next.scrollIntoView();
  return "";
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (!form.hasAttribute("data-in-place")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const progress = form.querySelector("[data-progress]");
  form.ariaBusy = "true";
  progress.textContent = button?.dataset.busy ?? "";
  try {
    const response = await post(form, button);
    progress.textContent = response ? "" : "Not sent, because you are signed out.";
    if (response?.redirected) location.assign(response.url);
    else if (response) progress.textContent = await show(response, form);
  } catch {
    progress.textContent = "The service did not answer. Try again.";
  } finally {
    form.ariaBusy = null;
  }
});

// Back can restore a page as it was left. Sending its form then is no second click, and its secret
// may have been put away.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (const field of document.querySelectorAll("[name=form_id]")) field.value = id;
  const secret = document.getElementById("secret");
  if (!secret) return;
  secret.remove();
  location.reload();
});
