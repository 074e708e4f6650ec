// The rendered page as an HTML string, to be parsed as UTF-8. The live page is left as it is.
//
// Open shadow roots are flattened in place. A link or frame that a person could neither see nor
// open gets `data-crawlerproj-hidden`. That takes a veil, such as `display: none`, and no sign of
// anything that lifts it: a lost page costs far more than a wasted request.
() => {
  const HIDDEN = "data-crawlerproj-hidden";
  const XHTML = "http://www.w3.org/1999/xhtml";
  const setOf = (words) => new Set(words.split(" "));
  const LINKS = setOf("a area frame iframe");

  // A form's fields shadow the form's own properties, so these are read through the prototypes.
  const unbound = (method) => Function.prototype.call.bind(method);
  const getter = (type, name) => unbound(Object.getOwnPropertyDescriptor(type.prototype, name).get);
  const typeOf = getter(Node, "nodeType");
  const firstChildOf = getter(Node, "firstChild");
  const nextSiblingOf = getter(Node, "nextSibling");
  const tagOf = getter(Element, "localName");
  const shadowOf = getter(Element, "shadowRoot");
  const attributeNamesOf = unbound(Element.prototype.getAttributeNames);
  const attribute = unbound(Element.prototype.getAttribute);
  const matches = unbound(Element.prototype.matches);
  const once = (compute) => {
    let value;
    return () => (value ??= compute());
  };

  // ---- Routes

  const isDocsify = Boolean(window.$docsify || window.Docsify);
  const isRoute = (hash) => /^#[/!]/.test(hash);
  const documentOf = (url) => url.origin + url.pathname + url.search;

  function decoded(text) {
    try {
      return decodeURIComponent(text);
    } catch {
      return text;
    }
  }

  // Splits `#/guide?id=setup` and `#/guide#setup` into the route and the place in its page.
  function splitRoute(hash) {
    const [, path, query, anchor] = /^#([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s.exec(hash || "#/");
    const parameters = query ? query.split("&") : [];
    const id = parameters.find((parameter) => parameter.startsWith("id="));
    // In most apps an id picks a record, and so another page.
    const place = anchor ?? (id && (isDocsify || isHeading(id.slice(3))) ? id.slice(3) : "");
    const rest = parameters.filter((parameter) => anchor || !place || parameter !== id).join("&");
    return { route: `#${path}${rest ? "?" : ""}${rest}`, place, certain: isDocsify || !!anchor };
  }

  function isHeading(id) {
    const element = /^[\d-]*$/.test(id) ? null : document.getElementById(decoded(id));
    // A heading that links to its own id is a permalink. In a list of records it leads on.
    return Boolean(element && /^h[1-6]$/.test(tagOf(element)) && !element.closest("li, tr"));
  }

  const shownRoute = once(() =>
    decoded(splitRoute(isRoute(location.hash) ? location.hash : "").route),
  );

  // A link to a place in a page must not pass for a page of its own.
  function plainHref(href) {
    if (!/[?&]id=|#.*#/.test(href)) return href;
    let url;
    try {
      url = new URL(href, document.baseURI);
    } catch {
      return href;
    }
    if (!isRoute(url.hash)) {
      // With `routerMode: "history"` docsify puts the place in the real query.
      const place =
        isDocsify && url.origin === location.origin && /^\?id=([^&]+)$/.exec(url.search);
      if (!place) return href;
      return `${url.pathname === location.pathname ? "" : url.pathname}#${place[1]}`;
    }
    const { route, place, certain } = splitRoute(url.hash);
    if (!place || documentOf(url) !== documentOf(location)) return href;
    if (decoded(route) === shownRoute() && !isRoute(`#${place}`)) return `#${place}`;
    return certain ? href.slice(0, href.indexOf("#")) + route : href;
  }

  // The snapshot is read at the URL that was fetched, which the History API may have changed since.
  const hasNewPath = once(() => {
    const fetched = performance.getEntriesByType("navigation")[0]?.name;
    return Boolean(fetched) && new URL(fetched).pathname !== location.pathname;
  });

  function rebased(href) {
    if (/^\s*(?:[#/]|[a-z][\w+.-]*:|$)/i.test(href)) return href;
    try {
      return hasNewPath() ? new URL(href, document.baseURI).href : href;
    } catch {
      return href;
    }
  }

  // ---- The flat tree, as markup

  const VOID = setOf(
    "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr",
  );
  const LEFT_OUT = setOf("noscript noembed noframes template");
  const EATS_NEWLINE = setOf("pre listing textarea");
  const PICTURES = setOf("img svg picture video canvas object embed");
  const CONTENT = setOf("h1 h2 h3 h4 h5 h6 article section nav form table ul ol dl button");
  const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  const escaped = (text) => text.replace(/[&<>"]/g, (character) => ESCAPES[character]);

  const parts = [];
  const links = [];
  const imagesByMap = new Map();

  function childNodesOf(node) {
    const nodes = [];
    for (let child = firstChildOf(node); child; child = nextSiblingOf(child)) nodes.push(child);
    return nodes;
  }

  function declaresCharset(element) {
    return (
      attribute(element, "charset") !== null ||
      attribute(element, "http-equiv")?.trim().toLowerCase() === "content-type"
    );
  }

  // Without the closing bracket, so that the mark can still be added.
  function startTag(element, tag) {
    let markup = `<${tag}`;
    for (const name of attributeNamesOf(element)) {
      if (name === HIDDEN) continue;
      let value = attribute(element, name) ?? "";
      if (name === "href" && LINKS.has(tag)) value = rebased(plainHref(value));
      markup += ` ${name}="${escaped(value)}"`;
    }
    return markup;
  }

  // Text that a script put there could otherwise end the element early, or never.
  function rawText(element, tag) {
    const text = element.textContent.replace(new RegExp(`</(?=${tag})`, "gi"), "<\\/");
    return /<script/i.test(text) ? text.replaceAll("<!--", "\\u003c!--") : text;
  }

  // A component may slot these children later, as tabs do. Their text isn't shown now.
  function writeUnslottedLinks(host) {
    for (const child of host.children) {
      if (child.assignedSlot) continue;
      for (const link of matches(child, "a[href]") ? [child] : child.querySelectorAll("a[href]")) {
        const href = escaped(rebased(plainHref(attribute(link, "href"))));
        parts.push(`<a hidden href="${href}" title="${escaped(link.textContent.trim())}"></a>`);
      }
    }
  }

  // Writes an element's start, and gives its box: a node of the flat tree that sums up its content.
  function enter(element, parent) {
    let tag = tagOf(element);
    const inShadow = parent?.inShadow || Boolean(parent?.isHost);
    if (LEFT_OUT.has(tag) || (tag === "meta" && declaresCharset(element))) return null;
    if (inShadow && (tag === "style" || tag === "link") && element.getRootNode() !== document) {
      return null;
    }
    if (tag === "xmp" || tag === "plaintext") tag = "pre";
    const shadow = shadowOf(element);
    const box = {
      element,
      tag,
      parent,
      inShadow,
      isHost: Boolean(shadow),
      children: [],
      next: 0,
      end: "",
      links: 0,
      characters: 0,
      elements: 0,
      pictures: PICTURES.has(tag) ? 1 : 0,
      hasContent: CONTENT.has(tag),
    };
    if (tag === "slot" && element.assignedNodes) {
      const assigned = element.assignedNodes();
      box.children = assigned.length ? assigned : childNodesOf(element);
      return box;
    }
    if (LINKS.has(tag)) {
      box.links = 1;
      links.push([box, parts.length]);
    } else if (tag === "img" && attribute(element, "usemap")) {
      const name = attribute(element, "usemap").replace(/^#/, "");
      if (!imagesByMap.has(name)) imagesByMap.set(name, []);
      imagesByMap.get(name).push(box);
    }
    parts.push(startTag(element, tag), ">");
    const isHtml = element.namespaceURI === XHTML;
    if (isHtml && VOID.has(tag)) return box;
    box.end = `</${tag}>`;
    if (isHtml && (tag === "script" || tag === "style")) parts.push(rawText(element, tag));
    else if (tag !== "iframe") box.children = childNodesOf(shadow ?? element);
    if (tag === "head") parts.push('<meta charset="utf-8">');
    if (EATS_NEWLINE.has(tag)) parts.push("\n");
    return box;
  }

  function leave(box) {
    if (box.isHost) writeUnslottedLinks(box.element);
    parts.push(box.end);
    const { parent } = box;
    if (!parent) return;
    parent.links += box.links;
    parent.characters += box.characters;
    parent.elements += box.elements + 1;
    parent.pictures += box.pictures;
    parent.hasContent ||= box.hasContent;
  }

  // No recursion here or below: a script can nest elements deeper than the stack goes.
  function writeTree(root) {
    let box = enter(root, null);
    while (box) {
      const node = box.children[box.next++];
      if (!node) {
        leave(box);
        box = box.parent;
      } else if (typeOf(node) === Node.ELEMENT_NODE) {
        box = enter(node, box) ?? box;
      } else if (node instanceof Text) {
        parts.push(escaped(node.data));
        box.characters += node.data.trim().length;
      }
    }
  }

  // ---- Veils

  const FAR = 500; // Pixels past an edge. Nearer than this, an element is more likely to slide in.
  const styleOf = (box) => (box.style ??= getComputedStyle(box.element));
  const rectOf = (box) => (box.rect ??= Element.prototype.getBoundingClientRect.call(box.element));
  const isPage = (box) => box.tag === "html" || box.tag === "body" || box.tag === "main";
  const isOutOfFlow = (style) => style.position === "absolute" || style.position === "fixed";
  const isRightToLeft = once(
    () => getComputedStyle(document.body ?? document.documentElement).direction === "rtl",
  );
  const scrolled = once(() => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight }));

  function isOffThePage(box) {
    const { left, right, top, bottom } = rectOf(box);
    const { x, y, width, height } = scrolled();
    const style = styleOf(box);
    if (style.position === "fixed" && (left > width + FAR || top > height + FAR)) return true;
    if (bottom + y < -FAR) return true;
    // A page scrolls towards the end of its lines, but never back past their start.
    return isRightToLeft() ? left + x > width + FAR : right + x < -FAR;
  }

  function isClippedAway(box) {
    const style = styleOf(box);
    if (/^inset\((?:[5-9]\d|100)%\)|^circle\(0(?:px|%)?[ )]/.test(style.clipPath)) return true;
    if (isOutOfFlow(style) && /^rect\((?:[01]px,? ?){4}\)/.test(style.clip)) return true;
    if (style.transform.startsWith("matrix(0, 0, 0, 0,") || style.scale === "0") return true;
    // Pictures aren't loaded, and may be what gives the element its size.
    if (style.display === "inline" || box.pictures) return false;
    return (
      (style.overflowX !== "visible" && rectOf(box).width <= 1) ||
      (style.overflowY !== "visible" && rectOf(box).height <= 1)
    );
  }

  function isPixel(image) {
    const isTiny = (name) => /^[01](?:px)?$/.test(attribute(image, name) ?? "");
    const isPlaceholder = attributeNamesOf(image).some((name) => /^data-|srcset|class/.test(name));
    return isTiny("width") && isTiny("height") && !isPlaceholder && !attribute(image, "alt");
  }

  function hasNothingToClick(box) {
    const { element } = box;
    if (box.tag === "iframe") return rectOf(box).width <= 5 && rectOf(box).height <= 5;
    if (box.tag !== "a") return false;
    if (box.elements === 1 && !box.characters && element.firstElementChild?.localName === "img") {
      return isPixel(element.firstElementChild);
    }
    // An icon's font isn't loaded, and a child may be laid out apart from the link.
    if (box.elements || (box.characters && parseFloat(styleOf(box).fontSize) > 1)) return false;
    if (rectOf(box).width > 1 && rectOf(box).height > 2) return false;
    const draws = (pseudo) =>
      !["none", "normal"].includes(getComputedStyle(element, pseudo).content);
    return styleOf(box).backgroundImage === "none" && !draws("::before") && !draws("::after");
  }

  // What the element's own style does to it. The names are those of `REVEALING` below.
  function veilOf(box, outer) {
    const style = styleOf(box);
    if (style.display === "none") return "display";
    if (outer.closed || style.display === "contents") return null;
    if (style.opacity === "0") return "opacity";
    if (isClippedAway(box)) return "geometry";
    return !outer.scrolls && isOffThePage(box) ? "geometry" : null;
  }

  // ---- Signs that a veil can be lifted

  const BAIT = /honey ?pot|(?:bot|spider|spam|crawler) ?trap/;
  const WIDGET = new RegExp(
    "menu|nav|drop ?down|accordion|collaps|expand|toggl|carousel|slide|swiper|slick|gallery|modal" +
      "|dialog|pop ?(?:up|over)|drawer|sidebar|flyout|off ?canvas|overlay|tooltip|spoiler|pagina|lang" +
      "|locale|screen ?reader|visually|mobile|desktop|reveal|fade|anim|lazy|hover|details" +
      "|\\b(?:tabs?|tabpanel|panel?|more|tree|toc|pager|sr|skip|a11y|listbox|faq|step|xs|sm|md|lg|xl)\\b",
  );
  const WIDGET_MARKUP =
    "nav, menu, dialog, details, [popover], [aria-labelledby], [aria-expanded], [accesskey], [slot]," +
    " [onfocus], [hidden=until-found i]";
  const CONTROL =
    "button, summary, label, select, input:is([type=checkbox], [type=radio], [type=button]), [role=button]," +
    " [role=tab], [aria-expanded], [aria-haspopup], [onclick], [onmouseover], [onmouseenter], [data-toggle]," +
    ' [data-bs-toggle], a[href="#"], a[href^="javascript:" i], a:not([href], [name], [id])';
  const FOR_SCREEN_READERS = /\b(?:skip|jump) to\b|screen.?reader|accessib/i;
  // Scoped styles put `data-v-…` and the like on every element.
  const SCRIPT_HOOK = /^(?:id$|data-(?!v-|astro-cid|testid|react)|x-|v-|ng-|wire:|on|js)/;
  const MANY_LINKS = 3;
  const MANY_CHARACTERS = 120;

  function namesOf(box) {
    const read = (name) => (attribute(box.element, name) ?? "").slice(0, 500);
    return (box.names ??= `${box.tag} ${read("id")} ${read("role")} ${read("class")}`
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .replace(/[-_]+/g, " ")
      .toLowerCase());
  }

  const isWidget = (box) =>
    (box.isWidget ??= WIDGET.test(namesOf(box)) || matches(box.element, WIDGET_MARKUP));

  function* upFrom(box, levels) {
    for (; box && levels > 0 && !isPage(box); box = box.parent, levels--) yield box;
  }

  function neighboursOf({ element }) {
    return [element.previousElementSibling, element.nextElementSibling].filter(
      (e) => e instanceof Element,
    );
  }

  function isControl(element) {
    // Listeners can't be seen, but the pointer that invites a click can.
    const invites = !LINKS.has(tagOf(element)) && getComputedStyle(element).cursor === "pointer";
    const inner = [element.firstElementChild, element.lastElementChild];
    return invites || [element, ...inner].some((e) => e instanceof Element && matches(e, CONTROL));
  }

  // One of a row of like elements, of which another is shown: a tab, a slide, a filtered item.
  function hasShownTwin(box) {
    const { parent } = box;
    const kindOf = (element) => `${tagOf(element)}.${element.classList?.[0] ?? ""}`;
    if (!box.element.classList?.length && box.tag !== "li" && box.tag !== "tr") return false;
    parent.shownKinds ??= new Set(
      parent.children
        .filter((node) => node instanceof Element && node.checkVisibility())
        .map(kindOf),
    );
    return parent.shownKinds.has(kindOf(box.element));
  }

  function isInMotion(box, veil) {
    const style = styleOf(box);
    if (style.animationName !== "none" || style.willChange !== "auto") return true;
    if (veil === "display") return false;
    const moved = style.transform !== "none" || style.translate !== "none";
    const isLink = LINKS.has(box.tag);
    // Blocks below the fold fade in as they are scrolled to.
    if (veil === "opacity" && (moved || (!isLink && rectOf(box).top >= scrolled().height)))
      return true;
    return /[1-9]/.test(style.transitionDuration) || (moved && !isLink);
  }

  // A link without a look of its own, laid over the card or picture that it makes clickable.
  function isOverlay(box) {
    const { width, height } = rectOf(box);
    return isOutOfFlow(styleOf(box)) && width >= 40 && height >= 40 && !isOffThePage(box);
  }

  function linkMayShow(box, veil) {
    const label =
      attribute(box.element, "aria-label") ?? (box.elements < 9 ? box.element.textContent : "");
    return (
      matches(box.element, "[rel~=next i], [rel~=prev i]") ||
      FOR_SCREEN_READERS.test(label) ||
      (veil === "opacity" && isOverlay(box)) ||
      (box.tag === "a" && box.hasContent) ||
      [...upFrom(box.parent, 2)].some((outer) => outer.tag !== "details" && isWidget(outer)) ||
      neighboursOf(box).some(isControl)
    );
  }

  // Bait is a link or two. More than that is content, and waits for a script.
  function blockMayShow(box) {
    return (
      box.links >= MANY_LINKS ||
      box.characters >= MANY_CHARACTERS ||
      box.hasContent ||
      box.pictures > 0 ||
      box.parent.tag === "li" ||
      box.tag.includes("-") ||
      [...upFrom(box.parent, 4)].some(isWidget) ||
      [...upFrom(box, 3)].some((near) => (near.hasControl ??= neighboursOf(near).some(isControl)))
    );
  }

  function mayShow(box, veil) {
    if (isPage(box) || !box.parent) return true;
    if (BAIT.test(namesOf(box))) return false;
    return (
      isWidget(box) ||
      // A component's rules aren't read. Only a bare link is beyond their reach.
      (box.inShadow && (!LINKS.has(box.tag) || box.element.hasAttribute("class"))) ||
      attributeNamesOf(box.element).some((name) => SCRIPT_HOOK.test(name)) ||
      (LINKS.has(box.tag) ? linkMayShow(box, veil) : blockMayShow(box)) ||
      (veil === "display" && hasShownTwin(box)) ||
      isInMotion(box, veil) ||
      stylesheetsMayShow(box, veil)
    );
  }

  // ---- Rules that would lift a veil on hover, on a change of state or on another screen

  const REVEALING = {
    display: ["display"],
    visibility: ["visibility"],
    opacity: ["opacity"],
    geometry:
      "position left right top bottom transform translate scale margin-left margin-top width height max-width max-height clip clip-path font-size".split(
        " ",
      ),
  };
  const STATE = new RegExp(
    "(?<!\\\\)(?::(?:hover|focus(?:-within|-visible)?|active|checked|target|(?:popover-)?open)" +
      "|\\.(?:[\\w-]*[-_])?(?:open(?:ed)?|active|shown?|visible|expanded|selected|current|in|on))(?![\\w\\\\-])" +
      "|\\[(?:open|aria-|data-(?!v-))[^\\]]*\\]",
    "g",
  );
  let matchesLeft = 2_000_000; // Keeps the cost linear: each veil may be tried against each rule.

  const revealers = once(() => {
    const found = { display: [], visibility: [], opacity: [], geometry: [], unread: false };
    const note = (style, selector, onSomeScreens) => {
      const anyState = selector.replace(STATE, ":is(*)");
      // `.show` alone could be given to anything, and so says nothing.
      if (!onSomeScreens && (anyState === selector || !/\w/.test(selector.replace(STATE, ""))))
        return;
      for (const [veil, properties] of Object.entries(REVEALING)) {
        const values = properties.map((name) => style.getPropertyValue(name)).filter(Boolean);
        if (
          values.some(
            (value) => onSomeScreens || !/^(?:none|hidden)$/.test(value) || veil === "geometry",
          )
        ) {
          found[veil].push(anyState);
        }
      }
    };
    const read = (holder, outer, onSomeScreens) => {
      const media = holder.media?.mediaText ?? "";
      if (media === "print") return;
      onSomeScreens ||=
        /width|height|orientation|pointer/.test(media) || Boolean(holder.containerQuery);
      let rules;
      try {
        rules = holder.cssRules ?? [];
      } catch {
        found.unread ||= !/font/i.test(holder.href); // It is from another origin.
        return;
      }
      for (const rule of rules) {
        const selector =
          rule.selectorText?.replaceAll("&", () => `:is(${outer || ":root"})`) ?? outer;
        if (rule.style && selector) note(rule.style, selector, onSomeScreens);
        read(rule.styleSheet ?? rule, selector, onSomeScreens);
      }
    };
    for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets])
      read(sheet, "", false);
    return found;
  });

  function stylesheetsMayShow(box, veil) {
    const found = revealers();
    if (found.unread && attribute(box.element, "class")) return true;
    const selectors = found[veil];
    if (!selectors.length) return false;
    if ((matchesLeft -= selectors.length) < 0) return true;
    // `:is` forgives a selector that has been made invalid.
    return matches(box.element, (selectors.joined ??= `:is(${selectors.join(",")})`));
  }

  // ---- Verdicts

  // `removed`: nothing inside can show. `displaced`, `invisible`: a descendant's style can undo it.
  // `closed`: it is in something that opens, so its present layout says nothing.
  // `skipped`: the browser hasn't styled it, and each question would cost a pass over the page.
  // `scrolls`: it is in something that brings its content into view.
  const IN_VIEW = {
    removed: false,
    displaced: false,
    invisible: false,
    closed: false,
    skipped: false,
    scrolls: false,
  };

  function stateWithin(box, outer) {
    if (outer.removed || outer.skipped) return outer;
    const style = styleOf(box);
    const state = { ...outer };
    if (outer.displaced && isOutOfFlow(style) && !isOffThePage(box)) state.displaced = false;
    if (style.visibility === "visible") {
      state.invisible = false;
    } else if (!outer.closed && (!box.parent || styleOf(box.parent).visibility === "visible")) {
      state[mayShow(box, "visibility") ? "closed" : "invisible"] = true;
    }
    const veil = veilOf(box, outer);
    if (veil && !(veil === "geometry" && outer.displaced)) {
      state[mayShow(box, veil) ? "closed" : veil === "geometry" ? "displaced" : "removed"] = true;
    }
    state.skipped =
      style.contentVisibility !== "visible" || (box.tag === "details" && !box.element.open);
    state.scrolls ||=
      style.transform !== "none" ||
      (style.overflow !== "visible" && Boolean(box.element.scrollTop || box.element.scrollLeft));
    return state;
  }

  function stateOf(box) {
    const pending = [];
    for (let outer = box; outer && !outer.state; outer = outer.parent) pending.push(outer);
    for (const inner of pending.reverse())
      inner.state = stateWithin(inner, inner.parent?.state ?? IN_VIEW);
    return box.state;
  }

  function isVeiled(box) {
    const { removed, displaced, invisible } = stateOf(box);
    return removed || displaced || invisible;
  }

  // An area shows wherever its image does, however well the map itself is hidden.
  function isAreaHidden(box) {
    const map = [...upFrom(box.parent, 8)].find((outer) => outer.tag === "map");
    if (!map) return false;
    const images = imagesByMap.get(attribute(map.element, "name") ?? attribute(map.element, "id"));
    return (map.isUnused ??= (images ?? [map]).every(isVeiled));
  }

  function isHidden(box) {
    if (box.tag === "area") return isAreaHidden(box);
    if (isVeiled(box)) return true;
    if (box.state.closed || box.state.skipped || box.tag === "frame" || !hasNothingToClick(box))
      return false;
    return box.tag === "iframe"
      ? !isWidget(box)
      : !attribute(box.element, "aria-label") && !mayShow(box, "geometry");
  }

  parts.push("<!DOCTYPE html>");
  if (document.documentElement) writeTree(document.documentElement);
  for (const [box, position] of links) {
    try {
      if (isHidden(box)) parts[position] += ` ${HIDDEN}`;
    } catch {
      // A page can break any built-in. Its visibility is then unknown, and the link is kept.
    }
  }
  // Half a surrogate pair has no UTF-8.
  const html = parts.join("");
  return html.toWellFormed?.() ?? html;
};
