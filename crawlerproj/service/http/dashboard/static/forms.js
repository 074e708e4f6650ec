// Sends a form marked `data-in-place` without leaving the page. The server never sends back a
// header's value or a file, so this is what keeps them over a preview or a refusal.

import { renewSession } from "./session.js";

// Posts a form, again if its sign-in had ended. Gives null if the user doesn't sign in.
async function post(form, button) {
  const address = button?.getAttribute("formaction") ?? form.action;
  const send = () => fetch(address, { method: "POST", body: new FormData(form, button) });
  const response = await send();
  if (response.status !== 403 && new URL(response.url).pathname !== "/sign-in") return response;
  return (await renewSession()) ? send() : null;
}

function show(html, form) {
  const page = new DOMParser().parseFromString(html, "text/html");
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
    if (response?.redirected) location.assign(response.url);
    else if (response) show(await response.text(), form);
    progress.textContent = response ? "" : "Not sent, because you are signed out.";
  } catch {
    progress.textContent = "The service did not answer. Try again.";
  } finally {
    form.ariaBusy = null;
  }
});
