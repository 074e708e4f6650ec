// Runs before a page's own scripts, and puts the means to scroll it in `window[key]`.
(key) => {
  if (window !== top) return;
  const MOST_PANES = 3;
  const LEAST_PANE_HEIGHT = 100;
  const LEAST_ROWS = 3;
  const STRIDE = 0.8; // Of a pane's height, so that a sticky header hides no row.
  const FILLED = 100; // Characters. An element with more is not waiting for its content.
  const NEVER_FILLED = "a, img, picture, video, iframe, h1, h2, h3, h4, h5, h6";
  const [nextFrame, later] = [requestAnimationFrame, setTimeout].map((it) => it.bind(window));

  // ---- Whether the page would notice. One that would not is never scrolled.

  let listens = false;
  let listensWithin = false; // To elements alone, as every React app does.
  const observed = new Set();
  function spy(owner, name, note) {
    owner[name] = new Proxy(owner[name], {
      apply: (method, self, values) => (note(self, ...values), Reflect.apply(method, self, values)),
    });
  }
  spy(EventTarget.prototype, "addEventListener", (target, type) => {
    if (type !== "scroll" && type !== "scrollend") return;
    if (target instanceof Element) listensWithin = true;
    else listens = true;
  });
  spy(IntersectionObserver.prototype, "observe", (_observer, target) => {
    listens = true;
    observed.add(target);
  });
  spy(window, "setInterval", () => (listens = true)); // It may poll the position.

  // ---- Panes: the page, and the largest elements that scroll by themselves

  const page = () => document.scrollingElement ?? document.documentElement;
  const starts = new Map(); // Where each pane was at first.
  const moveTo = (pane, top) => pane.scrollTo({ top, behavior: "instant" });
  const isAtEnd = (pane) => pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 2;

  // Observers hear of a move after the frame that shows it.
  const painted = () =>
    new Promise((resolve) => {
      nextFrame(() => later(resolve));
      later(resolve, 1000);
    });

  // Each node under the body, with its parent. Shadow roots count as their hosts.
  function parentsOfAll() {
    const parents = new Map(document.body ? [[document.body, null]] : []);
    for (const node of parents.keys()) {
      if (node.localName === "script" || node.localName === "style") continue;
      for (const holder of [node.shadowRoot, node])
        for (let child = holder?.firstChild; child; child = child.nextSibling) {
          if (parents.has(child)) break; // A form's field may be named like these properties.
          parents.set(child, node);
        }
    }
    return parents;
  }

  function panesAmong(nodes) {
    const scrolls = (node) =>
      node instanceof Element &&
      node !== page() &&
      node.clientHeight >= LEAST_PANE_HEIGHT &&
      node.scrollHeight > node.clientHeight + 2 &&
      /auto|scroll/.test(getComputedStyle(node).overflowY);
    const area = (pane) => pane.clientWidth * pane.clientHeight;
    const inner = [...nodes].filter(scrolls).sort((a, b) => area(b) - area(a));
    return [...inner.slice(0, MOST_PANES), page()];
  }

  // A jump to the end would pass over the sections that are filled as they come into view.
  async function visitEmptyTargets() {
    for (const target of [...observed]) {
      observed.delete(target);
      if (!(target instanceof Element) || target.matches(NEVER_FILLED)) continue;
      if (!target.checkVisibility() || target.textContent.trim().length > FILLED) continue;
      const { top, bottom } = target.getBoundingClientRect();
      if (top >= 0 && bottom <= innerHeight) continue;
      target.scrollIntoView({ behavior: "instant" });
      await painted();
      if (performance.now() > visitsEnd) return;
    }
  }

  // ---- Virtualised lists, which hold only the rows that are in view

  const lists = []; // Each has a `pane`, a way to `find` it, and the `rows` that it has shown.
  let panes = [];
  let before = null; // The page as it was before the last jump.
  let visitsEnd = 0;
  let isDone = false;

  function keep(list, rows) {
    for (const row of rows) {
      const targets = [row, ...row.querySelectorAll("[href], [src]")].map(
        (part) => part.getAttribute("href") ?? part.getAttribute("src") ?? "",
      );
      const name = row.textContent.trim() + targets.join("");
      if (name && !list.rows.has(name)) list.rows.set(name, row.cloneNode(true));
    }
  }

  function keepShown(list) {
    const top = (row) => row.getBoundingClientRect().top;
    const rows = [...(list.find()?.children ?? [])];
    keep(
      list,
      rows.sort((a, b) => top(a) - top(b)),
    );
  }

  // The element in which most children have lost a text that the page no longer has anywhere.
  function emptiedElement({ parents, texts }) {
    const lost = [...texts].filter(([node, text]) => !node.isConnected || node.data !== text);
    if (lost.length < LEAST_ROWS) return null;
    const known = new Set([...parentsOfAll().keys()].map((node) => node.data));
    const losers = new Map();
    for (const [node, text] of lost) {
      if (known.has(text)) continue;
      known.add(text);
      for (let child = node, parent; (parent = parents.get(child)); child = parent)
        losers.set(parent, (losers.get(parent) ?? new Set()).add(child));
    }
    const [element, rows] = [...losers].sort((a, b) => b[1].size - a[1].size)[0] ?? [];
    return rows?.size >= LEAST_ROWS ? element : null;
  }

  // Notes a list that has dropped rows since the jump, and goes back to read it screen by screen.
  function noticeList({ parents, texts, tops }) {
    const element = emptiedElement({ parents, texts });
    if (!element) return false;
    const childrenOf = (parent) =>
      [...parents.keys()].filter((node) => parents.get(node) === parent && node instanceof Element);
    // The list itself may be made anew each time, and is then known by its place.
    const path = [];
    let anchor = element;
    for (; anchor && !anchor.isConnected; anchor = parents.get(anchor))
      path.unshift(childrenOf(parents.get(anchor)).indexOf(anchor));
    const find = () => path.reduce((parent, index) => parent?.children[index], anchor);
    let pane = anchor;
    while (pane && !tops.has(pane)) pane = parents.get(pane);
    pane ??= page();
    if (!find() || lists.some((list) => list.pane === pane)) return false;
    // A carousel or a ticker changes too, but is not as tall.
    if (pane === page() && find().scrollHeight < innerHeight / 2) return false;
    const list = { pane, find, rows: new Map() };
    keep(
      list,
      childrenOf(element).filter((row) => !row.isConnected),
    );
    lists.push(list);
    moveTo(pane, tops.get(pane));
    return true;
  }

  // ---- What the crawl asks

  function notices() {
    const handles = (target) => target.onscroll;
    if (listens || [window, document, ...document.querySelectorAll("*")].some(handles)) return true;
    return listensWithin && panesAmong(parentsOfAll().keys()).length > 1;
  }

  // Moves every pane to its end, or one with a virtualised list by a screen.
  async function advance() {
    const parents = parentsOfAll();
    panes = panesAmong(parents.keys());
    const texts = new Map();
    for (const node of parents.keys())
      if (node.nodeType === Node.TEXT_NODE && node.data.trim()) texts.set(node, node.data);
    before = { parents, texts, tops: new Map(panes.map((pane) => [pane, pane.scrollTop])) };
    for (const [pane, top] of before.tops) if (!starts.has(pane)) starts.set(pane, top);
    visitsEnd = performance.now() + 3000;
    if (!lists.length) await visitEmptyTargets();
    isDone = true;
    for (const pane of panes) {
      const top = pane.scrollTop;
      if (lists.some((list) => list.pane === pane)) {
        moveTo(pane, top + pane.clientHeight * STRIDE);
        isDone &&= isAtEnd(pane) || pane.scrollTop === top;
      } else moveTo(pane, pane.scrollHeight);
      if (pane.scrollTop === top)
        (pane === page() ? document : pane).dispatchEvent(new Event("scroll", { bubbles: true }));
    }
    await painted();
  }

  // Asked once the page has answered a move: "end", "refilled", "midway", or "rewound".
  async function review() {
    const moved = before;
    before = null;
    if (moved && noticeList(moved)) return (await painted(), "rewound");
    // A feed that drops as much as it adds grows only here.
    const kept = () => lists.reduce((sum, list) => sum + list.rows.size, 0);
    const earlier = kept();
    lists.forEach(keepShown);
    const refilled = kept() > earlier && lists.some((list) => !isAtEnd(list.pane));
    return isDone && moved ? (refilled ? "refilled" : "end") : "midway";
  }

  function height() {
    if (!panes.length) panes = panesAmong(parentsOfAll().keys());
    return panes.reduce((sum, pane) => sum + pane.scrollHeight, 0);
  }

  // Puts the panes back, and gives each list all its rows. The page must be read at once.
  function restore() {
    for (const [pane, top] of starts) moveTo(pane, top);
    for (const list of lists) {
      keepShown(list);
      list.find()?.replaceChildren(...list.rows.values());
    }
  }

  Object.defineProperty(window, key, { value: { notices, advance, review, height, restore } });
};
