// The page's ad slots, once each, in document order. Lengths are whole CSS pixels.
//
// id           The name that the ad tag gives the slot, else the element's id, else the kind of
//              tag. A name that repeats gets `-2`, `-3` and so on.
// width,       The size in the layout. Ad scripts are blocked, so a slot often has none: it then
// height       has the size that it declares (the first of several), and failing that 0.
// top          From the top of the page, or of the window for a slot that is fixed to it.
// above_fold   Whether any of it is in the first screen.
// viewability  The share of its area that is in the first screen, from 0 to 1. This is geometry,
//              not a measure of what readers saw. A slot that this screen size hides has 0.
// region       `header`, `nav`, `sidebar`, `footer`, `article`, `main`, `sticky` for a slot that is
//              fixed to the window, or else `body`.
() => {
  // Tags that are one slot each.
  const TAGS = {
    promovolve: "[data-promovolve-slot]",
    adsense: "ins.adsbygoogle:not([data-adsbygoogle-status][data-ad-hi], .adsbygoogle-noablate)",
    gpt: '[id^="div-gpt-ad"], [id^="gpt-ad"], [id^="dfp-ad"], [data-google-query-id]',
    amp: "amp-ad, amp-embed",
    prebid: '[id^="prebid-ad"], [id^="prebid-slot"], [data-prebid-slot], [data-prebid-ad-unit]',
    amazon: '[id^="amzn-assoc-ad"], [id^="aps-ad"], [data-aps-slot]',
    taboola: 'div[id^="taboola-"]',
    outbrain: ".OUTBRAIN",
    carbon: "#carbonads, script#_carbonads_js",
    ethicalads: "[data-ea-publisher]",
    ezoic: '[id^="ezoic-pub-ad-placeholder"]',
    revive: "ins[data-revive-zoneid]",
    ad:
      "[data-ad-slot], [data-adslot], [data-ad-slot-id], [data-ad-unit], [data-adunit], [data-ad-unit-id]," +
      " [data-ad-unit-path], [data-freestar-ad], [data-aaad]",
  };
  // Markup that may be a slot, or a wrapper around one, or what an ad script put into one.
  const LOOSE =
    ".ad-slot, .adslot, .ad_slot, .ad-unit, .adunit, .ad_unit, .dfp-ad, .gpt-ad, .adthrive-ad," +
    ' div[id^="ad-slot-"], div[id^="adslot"], iframe[id^="google_ads_iframe"]';
  const NAMES =
    "data-promovolve-slot data-ad-slot data-adslot data-ad-slot-id id data-slot data-ad-unit data-adunit data-ad-unit-id data-ad-unit-path data-widget-id data-revive-zoneid";
  const SIZE_LISTS =
    "data-ad-size data-ad-sizes data-size data-sizes data-multi-size data-freestar-ad data-promovolve-slot id data-ad-unit data-ad-slot class";
  const USUAL_SIZES = { carbon: [330, 125], ethicalads: [180, 200] };
  const REGIONS = [
    [
      "sidebar",
      "aside, [role=complementary]",
      /^(?:(?:left|right|main|site)[-_]?)?(?:side[-_]?bar|rail)(?:[-_](?:left|right|\d))?$/i,
    ],
    ["nav", "nav, [role=navigation]", /^nav(?:bar|igation)?$/i],
    [
      "header",
      "header:not(article *, main *), [role=banner]",
      /^(?:(?:site|page)[-_]?)?(?:header|masthead)$/i,
    ],
    [
      "footer",
      "footer:not(article *, main *), [role=contentinfo]",
      /^(?:(?:site|page)[-_]?)?footer$/i,
    ],
    ["article", "article, [role=article]", /^(?:article|post|entry)[-_](?:body|content)$/i],
    ["main", "main, [role=main]", /^(?:main|content|main[-_]?content)$/i],
  ];
  const ANY_TAG = Object.values(TAGS).join(",");
  const NO_SLOTS =
    "html, head, head *, body, link, meta, style, script:not(#_carbonads_js), noscript, h1, h2, h3, h4";

  const attribute = (element, name) => Element.prototype.getAttribute.call(element, name) ?? "";
  const parentOf = (element) =>
    element.assignedSlot ?? element.parentElement ?? element.parentNode?.host;

  function ancestorsOf(element) {
    const ancestors = [];
    while ((element = parentOf(element))) ancestors.push(element);
    return ancestors;
  }

  function* elementsIn(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
    }
  }

  // The first size of "300x250" or "[[728, 90], [970, 250]]". 1 by 1 stands for a special format.
  function sizeIn(text, pairs = /(?<!\d)(\d{2,4})\s*[x×,]\s*(\d{2,4})(?!\d)/) {
    return pairs.exec(text)?.slice(1).map(Number);
  }

  // GPT, Prebid and Amazon name their containers in code, which waits for a script that is blocked.
  function declaredInScripts() {
    const declarations = [
      [
        "gpt",
        /defineSlot\(\s*[^,()]{1,300},(?<sizes>[^()]{1,600}?),\s*["'`](?<id>[^"'`]+)["'`]\s*\)/g,
      ],
      [
        "prebid",
        /\bcode["']?\s*:\s*["'](?<id>[^"']+)["'](?:(?!\bcode\b)[^]){0,300}?\bbanner["']?\s*:\s*\{[^}]{0,200}?sizes["']?\s*:(?<sizes>[^}]{1,200})/g,
      ],
      [
        "amazon",
        /\bslotID["']?\s*:\s*["'](?<id>[^"']+)["'](?:[^}]{0,300}?sizes["']?\s*:(?<sizes>[^}]{1,200}))?/g,
      ],
    ];
    const code = [...document.querySelectorAll("script:not([src])")].map(
      (script) => script.textContent,
    );
    // Functions in these queues may come from a file of the site's own.
    for (const queue of [window.googletag?.cmd, window.pbjs?.que]) {
      if (Array.isArray(queue)) code.push(...queue.map(String));
    }
    const declared = new Map();
    for (const text of code) {
      for (const [kind, pattern] of declarations) {
        for (const { groups } of text.matchAll(pattern)) {
          if (!declared.get(groups.id)?.size)
            declared.set(groups.id, { kind, size: sizeIn(groups.sizes ?? "") });
        }
      }
    }
    return declared;
  }

  const declared = declaredInScripts();
  const declarationOf = (element) => declared.get(attribute(element, "id"));

  function kindOf(element) {
    if (!element.matches(ANY_TAG)) return declarationOf(element)?.kind;
    // Carbon's script stands where its ad will be, until the ad is there.
    if (element.localName === "script" && document.getElementById("carbonads")) return undefined;
    return Object.keys(TAGS).find((kind) => element.matches(TAGS[kind]));
  }

  // A vendor's tag beats a generic one, and that a loose match, whichever holds the other.
  function findSlots() {
    const found = new Map();
    for (const element of elementsIn(document)) {
      const kind = kindOf(element);
      if ((kind || element.matches(LOOSE)) && !element.matches(NO_SLOTS)) {
        found.set(element, {
          element,
          kind: kind ?? "ad",
          rank: !kind ? 0 : kind === "ad" ? 1 : 2,
        });
      }
    }
    const dropped = new Set();
    for (const slot of found.values()) {
      slot.ancestors = ancestorsOf(slot.element);
      for (const outer of slot.ancestors.map((element) => found.get(element))) {
        if (!outer) continue;
        // Of two alike, a vendor's holds its own creative, and any other is a wrapper.
        const isFilling = outer.rank > slot.rank || outer.rank === 2;
        dropped.add(isFilling ? slot : outer);
      }
    }
    return [...found.values()].filter((slot) => !dropped.has(slot));
  }

  function declaredSize({ element, kind }) {
    const pixels = (value) => (/^[\d.]+(?:px)?$/.test(value) ? parseFloat(value) : 0);
    const style = getComputedStyle(element);
    const side = (name, short, least) =>
      pixels(attribute(element, short)) ||
      pixels(attribute(element, `data-${name}`)) ||
      pixels(attribute(element, `data-ad-${name}`)) ||
      pixels(attribute(element, name)) ||
      pixels(element.style?.[name] ?? "") ||
      pixels(least);
    const own = [
      side("width", "data-w", style.minWidth),
      side("height", "data-h", style.minHeight),
    ];
    if (own[0] && own[1]) return own;
    const listed = SIZE_LISTS.split(" ")
      .map((name) => sizeIn(attribute(element, name)))
      .find(Boolean);
    return declarationOf(element)?.size ?? listed ?? USUAL_SIZES[kind] ?? own;
  }

  // An element that isn't laid out would come after the last one before it that is.
  function placeOf(element, ancestors) {
    const isLaidOut = (other) => other.getClientRects().length > 0;
    if (isLaidOut(element)) return element.getBoundingClientRect();
    for (const inner of [element, ...ancestors]) {
      const outer = parentOf(inner);
      if (!outer || !isLaidOut(outer)) continue;
      let before = inner.previousElementSibling;
      for (let tries = 20; before && !isLaidOut(before); tries--) {
        before = tries ? before.previousElementSibling : null;
      }
      const { left, top } = outer.getBoundingClientRect();
      return new DOMRect(left, before ? before.getBoundingClientRect().bottom : top, 0, 0);
    }
    return new DOMRect();
  }

  function regionOf(ancestors) {
    for (const element of ancestors) {
      if (element === document.body) break;
      const names = [attribute(element, "id"), ...element.classList];
      for (const [region, selector, pattern] of REGIONS) {
        if (element.matches(selector) || names.some((name) => pattern.test(name))) return region;
      }
    }
    return "body";
  }

  const uses = new Map();

  function idOf({ element, kind }) {
    const names =
      element.localName === "script"
        ? []
        : NAMES.split(" ").map((name) => attribute(element, name));
    const name = names.find((value) => value && value !== "true") ?? kind;
    uses.set(name, (uses.get(name) ?? 0) + 1);
    return uses.get(name) > 1 ? `${name}-${uses.get(name)}` : name;
  }

  // How much of a stretch lies between 0 and `end`. One with no length is all in or all out.
  function share(start, length, end) {
    if (!length) return start >= 0 && start < end ? 1 : 0;
    return Math.max(0, Math.min(start + length, end) - Math.max(start, 0)) / length;
  }

  function describe(slot) {
    const { element, ancestors } = slot;
    const rect = placeOf(element, ancestors);
    let { width, height } = rect;
    // An empty block is as wide as its column, which says nothing of the ad.
    const isUnfilled = !element.firstElementChild && !element.style?.width;
    if (width < 2 || height < 2 || isUnfilled) {
      const [declaredWidth, declaredHeight] = declaredSize(slot);
      if (declaredWidth && (width < 2 || height < 2 || declaredWidth < width))
        width = declaredWidth;
      if (height < 2) height = declaredHeight;
    }
    const fixed = [element, ...ancestors].find(
      (outer) => getComputedStyle(outer).position === "fixed",
    );
    const isFixed = Boolean(fixed) && fixed.scrollHeight < innerHeight;
    // An empty bar at the bottom of the window grows upwards.
    const rises = isFixed && rect.top >= innerHeight - 1 && rect.top <= innerHeight ? height : 0;
    const top = rect.top - rises + (fixed ? 0 : scrollY);
    const left = rect.left + (fixed ? 0 : scrollX);
    // A slot itself is often collapsed until it is filled, but what holds it is not.
    const isShown = ancestors.every((outer) => getComputedStyle(outer).display !== "none");
    const inView = isShown ? share(top, height, innerHeight) * share(left, width, innerWidth) : 0;
    return {
      id: idOf(slot),
      width: Math.round(width),
      height: Math.round(height),
      top: Math.round(top),
      above_fold: inView > 0,
      viewability: Math.round(inView * 100) / 100,
      region: isFixed ? "sticky" : regionOf(ancestors),
    };
  }

  return findSlots().map(describe);
};
