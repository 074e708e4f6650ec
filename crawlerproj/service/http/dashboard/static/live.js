// Keeps each element marked `data-live` as the server would draw it now, until it drops the mark.

const EVERY_MS = 1500;
const liveParts = () => [...document.querySelectorAll("[data-live]")];

function update(part, fresh) {
  part.toggleAttribute("data-live", fresh.hasAttribute("data-live"));
  if (part.innerHTML === fresh.innerHTML) return;
  const focused = part.contains(document.activeElement) && document.activeElement;
  part.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  const twin = [...part.querySelectorAll("a")].find((link) => link.href === focused.href);
  (twin ?? document.querySelector("main")).focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href);
  // The session has ended, or the job is no more.
  if (response.redirected || (response.status >= 400 && response.status < 500)) location.reload();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of liveParts()) {
    const fresh = page.getElementById(part.id);
    if (fresh) update(part, fresh);
  }
}

while (liveParts().length) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  // A failure may be a restart of the service, so it is only tried again.
  if (!document.hidden && getSelection().isCollapsed) await refresh().catch(() => {});
}
