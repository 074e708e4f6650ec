// Runs before a page's own scripts, and puts what the crawl asks of it in `window[key]`.
(key, blockedTexts) => {
  const REPEATS_AFTER = 2;
  const UNREAD = new Set(["script", "style", "noscript", "template"]);
  const SITE_FRAME =
    "header, nav, footer, aside, dialog, [role=banner], [role=navigation], [role=contentinfo]";
  const SPINNER_NAME =
    /(?:^|[\s_-])(?:spinner|loader|loading|preloader|skeleton)(?:$|\s|-(?:icon|screen|text))/i;
  const SPINNER_TEXT = /^\s*(?:loading|please wait)\b[^.…]{0,30}[.…\s]*$/i;
  const now = performance.now.bind(performance);

  // Proxies, because a plain wrapper would show its source to a page that asks.
  const wrap = (name, traps) => (window[name] = new Proxy(window[name], traps));

  // Interception never sees a WebSocket, so `block_urls` is applied here. Port 1 is one that
  // Chromium refuses, which gives the page the error that it would expect.
  if (blockedTexts.length) {
    wrap("WebSocket", {
      construct(Socket, [url, ...rest], target) {
        const absolute = new URL(url, document.baseURI).href;
        const blocked = blockedTexts.some((text) => absolute.includes(text));
        return Reflect.construct(
          Socket,
          [blocked ? "wss://blocked.invalid:1" : url, ...rest],
          target,
        );
      },
    });
  }
  if (window !== top) return;

  // Nor does it see the pages that speculation rules have fetched ahead, whatever robots.txt says.
  const scripts = document.scripts;
  new MutationObserver(() => {
    for (const script of [...scripts]) if (/speculationrules/i.test(script.type)) script.remove();
  }).observe(document, { childList: true, subtree: true });

  // A download link would otherwise look like a move to its file. A move to `about:blank` or a
  // blob makes no request that could be refused, and would take the page's text with it.
  let hasLeft = false;
  window.navigation?.addEventListener("navigate", (event) => {
    const unseen = /^(?:about|blob):/.test(event.destination.url);
    if (hasLeft || unseen || event.downloadRequest !== null) event.preventDefault();
  });
  // The tab's history holds the crawl's other pages.
  for (const name of ["back", "forward", "go"]) {
    History.prototype[name] = new Proxy(History.prototype[name], {
      apply: (go, self, [steps]) => (name === "go" && !steps ? go.call(self) : undefined),
    });
  }

  const timers = new Map();
  const firings = new Map();
  // Frames are numbered apart from timers, so their ids are kept negative.
  for (const [name, sign] of [
    ["setTimeout", 1],
    ["requestAnimationFrame", -1],
  ]) {
    wrap(name, {
      apply(schedule, self, [callback, delay, ...rest]) {
        if (typeof callback !== "function") return schedule(callback, delay, ...rest);
        // A ticker makes a new closure each time, but from the same source.
        const source = `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
        const fired = firings.get(source) ?? 0;
        function fire(...values) {
          timers.delete(sign * id);
          firings.set(source, fired + 1);
          return callback.apply(this, values);
        }
        const id = schedule(fire, delay, ...rest);
        timers.set(sign * id, {
          due: now() + (Number(delay) || 0),
          repeats: fired >= REPEATS_AFTER,
          source,
        });
        return id;
      },
    });
  }
  wrap("cancelAnimationFrame", { apply: (cancel, self, [id]) => (timers.delete(-id), cancel(id)) });
  wrap("setInterval", {
    apply(schedule, self, values) {
      const id = schedule(...values);
      timers.set(id, { due: now() + (Number(values[1]) || 0), repeats: true });
      return id;
    },
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(name, { apply: (clear, self, [id]) => (timers.delete(Number(id)), clear(id)) });
  }

  function nextTimer(repeats) {
    let due = Infinity;
    for (const timer of timers.values())
      if (timer.repeats === repeats) due = Math.min(due, timer.due);
    return due === Infinity ? null : (due - now()) / 1000;
  }

  function isSpinner(element) {
    const marked =
      element.getAttribute("aria-busy") === "true" ||
      (element.getAttribute("role") === "progressbar" && !element.hasAttribute("aria-valuenow")) ||
      SPINNER_NAME.test(`${element.getAttribute("class")} ${element.getAttribute("id")}`);
    if (!marked || !element.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
      return false;
    const box = element.getBoundingClientRect();
    // Some apps leave the class on the element that they have filled.
    return (
      box.width > 0 && box.height > 0 && box.top < innerHeight && element.textContent.length < 100
    );
  }

  function survey(leftOut) {
    const seen = { letters: 0, links: 0, spinner: false };
    const parents = document.body ? [document.body] : [];
    while (parents.length) {
      const parent = parents.pop();
      if (parent instanceof Element) {
        if (UNREAD.has(parent.localName) || (leftOut && parent.matches(leftOut))) continue;
        if (!parent.checkVisibility() && getComputedStyle(parent).display !== "contents") continue;
        if (parent.localName === "a") seen.links += 1;
        seen.spinner ||= isSpinner(parent);
        if (parent.shadowRoot) parents.push(parent.shadowRoot);
      }
      for (const node of Array.from(parent.childNodes)) {
        if (node.nodeType === Node.ELEMENT_NODE) parents.push(node);
        else if (node.nodeType === Node.TEXT_NODE) {
          seen.letters += node.data.replace(/[\s\d]+/g, "").length;
          seen.spinner ||=
            SPINNER_TEXT.test(node.data) && /[.…]\s*$|^\s*loading\s*$/i.test(node.data);
        }
      }
    }
    return seen;
  }

  function* matches(selector, root = document) {
    yield* root.querySelectorAll(selector);
    for (const host of root.querySelectorAll("*"))
      if (host.shadowRoot) yield* matches(selector, host.shadowRoot);
  }

  const look = (selector) => ({
    ...survey(),
    parsed: document.readyState !== "loading",
    timer: nextTimer(false),
    ticker: nextTimer(true),
    found: !selector || !matches(selector).next().done,
  });

  const ownLetters = () => survey(SITE_FRAME).letters;

  // Before a move of ours. A timer that answers each move is no ticker, however often it has run.
  function begin() {
    firings.clear();
    for (const timer of timers.values()) {
      timer.repeats = true;
      firings.set(timer.source, REPEATS_AFTER);
    }
  }

  // Events and not the mouse, which would hit whatever covers the element, an ad perhaps.
  function click(selector, again) {
    const all = [...matches(selector)];
    const element = again
      ? all.find((match) => match.checkVisibility() && !match.matches(":disabled"))
      : (all.find((match) => match.checkVisibility()) ?? all[0]);
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      const Kind = type.startsWith("mouse") ? MouseEvent : PointerEvent;
      element?.dispatchEvent(
        new Kind(type, { bubbles: true, cancelable: true, composed: true, view: window }),
      );
    }
    return Boolean(element);
  }

  // Stills a page that has been read, for a fraction of the cost of going to a blank one.
  function leave() {
    hasLeft = true;
    for (const id of [...timers.keys()]) clearTimeout(id);
    window.setTimeout = window.setInterval = window.requestAnimationFrame = () => 0;
    window.fetch = () => new Promise(() => {});
    window.name = "";
    document.open(); // Drops every frame and listener.
    document.close();
  }

  Object.defineProperty(window, key, { value: { look, ownLetters, begin, click, leave } });
};
