// Keeps each element marked `data-live` as the server would draw it now, until it drops the mark.

const EVERY_MS = 1500;
const liveParts = () => [...document.querySelectorAll("[data-live]")];

function update(part, fresh) {
  part.toggleAttribute("data-live", fresh.hasAttribute("data-live"));
  // Each rendering has an id of its own, which is no reason to redraw.
  const formId = document.querySelector("[name=form_id]")?.value;
  for (const field of fresh.querySelectorAll("[name=form_id]")) field.value = formId ?? field.value;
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

// The same for a site's schedule in words, which is drawn again as its fields change.
class SchedulePreview extends HTMLElement {
  connectedCallback() {
    const { cron, timezone } = this.closest("form").elements;
    if (this.hasAttribute("data-browser-zone")) chooseBrowserZone(timezone);
    const query = () => `${new URLSearchParams({ cron: cron.value, timezone: timezone.value })}`;
    const draw = async () => {
      const asked = query();
      const response = await fetch(`/sites/schedule?${asked}`).catch(() => null);
      const html = response?.ok && !response.redirected ? await response.text() : "";
      if (asked === query()) this.innerHTML = html;
    };
    for (const field of [cron, timezone]) field.addEventListener("input", draw);
  }
}

function chooseBrowserZone(select) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = [...select.options].map((option) => option.value);
  // A browser may know a zone by an older name, such as Asia/Calcutta.
  const isOwn = (timeZone) => {
    try {
      return Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone === own;
    } catch {
      return false;
    }
  };
  select.value = zones.includes(own) ? own : (zones.find(isOwn) ?? select.value);
}

customElements.define("schedule-preview", SchedulePreview);

while (liveParts().length) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  // A failure may be a restart of the service, so it is only tried again.
  if (!document.hidden && getSelection().isCollapsed) await refresh().catch(() => {});
}
