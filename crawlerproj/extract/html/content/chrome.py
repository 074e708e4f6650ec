"""Removes what a tag, a role or a name marks as no content: menus, banners, forms, comments."""

import re
from collections import Counter

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.content.blocks import (
    HEADINGS,
    Block,
    lineage,
    remove_unless_all,
    size_of,
)
from crawlerproj.extract.html.content.essentials import is_tagline
from crawlerproj.extract.html.content.names import (
    Hint,
    hint_of,
    is_only_byline,
    is_only_menu,
    words_of,
)
from crawlerproj.extract.html.content.topics import is_prose_on_topic, subject_of

_ROLES = {
    **dict.fromkeys(("navigation", "contentinfo", "search", "dialog", "alertdialog"), Hint.OVERLAY),
    **dict.fromkeys(("banner", "complementary", "menu", "menubar", "toolbar"), Hint.CHROME),
    **dict.fromkeys(("tooltip", "listbox"), Hint.DETAIL),
}
_BOXES = frozenset({"div", "section", "aside", "header", "form", "ul", "ol", "table", "td"})
_FRAME_TAGS = frozenset({"div", "table", "ul", "p", "a"})
_NEVER_CHROME = frozenset({"pre", "code", "math", "br", "dt", "dd", "details", "summary"})
_PLAIN_TAGS = frozenset({"div", "span", "p", "li", "a", "img"})
_NOTE = re.compile(r"note|admonition|callout|warning|\btip\b|topic|caution|alert")
_PANEL = re.compile(r"tab(?!le)|accordion|collaps|expand|panel|faq|answer|toggle|spoiler", re.I)
_FRAME_NAME = re.compile(
    r"(?<![a-z])(?:(?P<banner>header)|(?P<settings>panel|options|controls)"
    r"|tabs|tabbar|crumbs|jump|export|indicators)(?![a-z])"
)
_LINKED_LOGO = ":is([class*=logo i], [id*=logo i]):is(a, a *, :has(a))"
_ACCOUNT_LINK = "a:is([href$='/login'], [href$='/logout'], [href$='/login/'], [href$='/logout/'])"
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_HIDING_CLASS = re.compile(r"(?<!\S)(?:hidden|hide|d-none)(?!\S)")
_SHOWING_CLASS = re.compile(r":(?:block|flex|grid|inline|table)|d-(?:sm|md|lg|xl)-")

_WRAPPER_SHARE = 0.5  # With this much of the prose, an element is no chrome, whatever its name.
_LONGEST_DETAIL = 600  # Characters, as are the rest.
_LEAST_ARTICLE = 200
_LEAST_INTRODUCTION = 150
_LONGEST_BAR = 200
_SHORTEST_MENU = 15
_DISH = 20  # The most nodes in one.
_MENU_DEPTH = 3  # Elements from a dish down to its price.


def remove_landmarks(root: Element, landmarks: list[Element], kept: set[Node]) -> None:
    """Removes the elements whose tag or role says that they are the page's frame.

    Spares a table of contents, a quotation's source, and a <nav> that is all a <main> offers.
    """
    spared = kept | lineage(root.iter_elements("pre"))
    doomed = [
        landmark
        for landmark in landmarks
        if landmark not in spared
        and not landmark.matches(".contents, [role=doc-toc], blockquote > *, figure > *")
        and not landmark.closest("pre, code")
    ]
    if root.tag == "main" and len(doomed) == 1 and doomed[0].tag == "nav":
        size = size_of(doomed[0])
        if size_of(root) - size < _LEAST_INTRODUCTION < size:
            return
    remove_unless_all(root, doomed)


def remove_chrome(
    page: Block, kept: set[Node], headline: Element | None, *, discussion: bool
) -> None:
    code = lineage(page.element.iter_elements("pre"))
    hints: dict[Block, Hint] = {}
    subject = subject_of(headline)

    def is_overlay(block: Block) -> bool:
        hint = _hint(block) or _hint_of_shape(block)
        if not hint or block.element in kept or _is_part_of_text(block, hint):
            return False
        if is_prose_on_topic(block, headline, subject) and not _hint_of_hiding(block):
            return False
        if hint is Hint.DETAIL and headline and is_tagline(block.element, headline):
            return False
        if discussion and hint is Hint.DETAIL and _is_byline(block):
            return False
        if hint is Hint.COMMENTS or block.element not in code:
            hints[block] = hint
        return hints.get(block) is Hint.OVERLAY and block.size < page.size

    page.drop(_without_sole_text(page.find(is_overlay), page))
    chrome = page.find(lambda block: block in hints and _is_minor(block, hints[block], page))
    page.drop(_without_listings(chrome, page))
    if not discussion and Hint.COMMENTS in hints.values():
        comments = page.find(lambda block: hints.get(block) is Hint.COMMENTS)
        if page.prose - sum(block.prose for block in comments) >= _LEAST_ARTICLE:
            page.drop(block for block in comments if block.tag in _BOXES or block.children)


def _is_byline(block: Block) -> bool:
    return is_only_byline(block.element.attr("class") or "") and not _hint_of_hiding(block)


def _without_sole_text(overlays: list[Block], page: Block) -> list[Block]:
    """Drops from the overlays any that is the page's only text.

    What has no control to close it, and only headings and links around it, overlays nothing.
    """
    largest = max(overlays, key=lambda block: block.prose, default=None)
    if largest is None or largest.prose < _WRAPPER_SHARE * page.prose:
        return overlays
    if largest.element.attr("role") or largest.element.select_one("button, input"):
        return overlays
    gone = set(overlays)
    found = page.find(lambda block: block in gone or block.tag in HEADINGS or block.tag == "a")
    if page.size > sum(block.size for block in found):
        return overlays
    return [block for block in overlays if block is not largest]


def _is_part_of_text(block: Block, hint: Hint) -> bool:
    """Whether its place or its shape overrules its name."""
    element, parent = block.element, block.parent
    if block.tag in HEADINGS:
        after = next((node for node in element.next_siblings if isinstance(node, Element)), None)
        opens_text = bool(after and after.matches(":is(p, pre, ul, ol, table):not([class])"))
        return (opens_text and not block.links) or element.has_class("anchor")
    if hint is Hint.DETAIL and parent and parent.tag in ("td", "dd") and parent.size == block.size:
        return block.tag in ("span", "time")
    if hint is Hint.CHROME and (_is_thumbnail(block) or _is_in_linkless_menu(block)):
        return True
    return element.matches("dl.section") if block.tag == "dl" else _is_in_sentence(block)


def _is_thumbnail(block: Block) -> bool:
    """Whether a block is a picture that opens in a lightbox, and so not the lightbox itself."""
    element = block.element
    return "lightbox" in (element.attr("class") or "") and element.matches(
        "a:has(> img), :has(> a > img)"
    )


def _is_in_linkless_menu(block: Block) -> bool:
    """Whether a block is in a "menu" of sentences with no links, such as a list of dishes."""
    element = block.element
    if block.links or not is_only_menu(f"{element.attr('class')} {element.attr('id')}"):
        return False
    holder: Block | None = block
    for _ in range(_MENU_DEPTH):
        if holder is None or holder.links or (holder is not block and len(holder.element) > _DISH):
            break
        if holder.size > _SHORTEST_MENU and holder.element.select_one("p"):
            return holder is block or is_only_menu(holder.element.attr("class") or "")
        holder = holder.parent
    return False


def _is_minor(block: Block, hint: Hint, page: Block) -> bool:
    if hint is Hint.COMMENTS:
        return False
    if hint is Hint.DETAIL and (block.size > _LONGEST_DETAIL or block.tag in ("td", "tr")):
        return False
    # A line such as "Generated in 0.01 s" can outweigh a short page.
    is_footer = block.size <= _LONGEST_BAR and block.element.matches(".footer, #footer")
    if is_footer or block.prose < _WRAPPER_SHARE * page.prose:
        return True
    # A long menu can outweigh a short page.
    return block.linked > 0.8 * block.size and page.size - page.linked > block.size - block.linked


def _without_listings(chrome: list[Block], page: Block) -> list[Block]:
    """Drops from the chrome like blocks that hold most of the prose: they are the page's items."""
    prose: Counter[str | None] = Counter()
    counts: Counter[str | None] = Counter()
    for block in chrome:
        prose[name := block.element.attr("class")] += int(block.prose)
        counts[name] += 1
    items = {name for name in prose if counts[name] > 1 and prose[name] > 0.4 * page.prose} - {None}
    return [block for block in chrome if block.element.attr("class") not in items]


def _hint(block: Block) -> Hint:
    element, tag = block.element, block.tag
    if tag in _NEVER_CHROME:
        return Hint.NONE
    hint = Hint.NONE if tag in _PLAIN_TAGS else _hint_of_tag(element, tag)
    if classes := element.attr("class"):
        hint = max(hint, hint_of(classes)) if hint else hint_of(classes)
        if "hid" in classes or "d-none" in classes:
            hint = max(hint, _hint_of_hiding(block))
    # Most elements have a class and a target at most, and looking costs time.
    if len(element.attrs) > bool(classes) + (tag == "a"):
        hint = max(hint, _ROLES.get(element.attr("role") or "", hint), _hint_of_hiding(block))
        name = element.attr("id") if tag in _BOXES else None
        if name and hint_of(name) > hint and not _is_section(block, name):
            return hint_of(name)
    return hint


def _hint_of_shape(block: Block) -> Hint:
    """Rates a block by what it holds, since names such as "header" and "tabs" also mark content."""
    element = block.element
    if block.size > _LONGEST_DETAIL or block.tag not in _FRAME_TAGS:
        return Hint.NONE
    if block.tag == "p" and block.links == 1 and block.linked == block.size:
        return Hint.DETAIL if element.select_one("a.btn:not([download])") else Hint.NONE
    if block.links == 1 and block.linked == block.size and element.select_one(_ACCOUNT_LINK):
        return Hint.DETAIL
    match = _FRAME_NAME.search(element.attr("class") or element.attr("id") or "")
    if match is None:
        return Hint.NONE
    if match["banner"]:
        is_frame = block.size <= _LONGEST_BAR and not element.closest("main, article")
        is_frame = is_frame and element.select_one(_LINKED_LOGO) is not None
    elif match["settings"]:
        form = element.select_one("form[method=get i]")
        is_frame = form is not None and size_of(element) - size_of(form) <= _SHORTEST_MENU
    else:
        # The labels of tabs within the page stay.
        leads_away = block.tag == "a" or element.select_one("a[href]:not([href^='#'])") is not None
        is_frame = leads_away and 0.3 * block.size < block.linked and block.size <= _LONGEST_BAR
    return Hint.OVERLAY if is_frame else Hint.NONE


def _hint_of_tag(element: Element, tag: str) -> Hint:
    match tag:
        case "form":
            return Hint.DETAIL
        case "aside" if not _NOTE.search(f"{element.attr('class')} {element.attr('role')}"):
            return Hint.CHROME
        case "header" if not element.closest("main, article, section, [role=main]"):
            return Hint.CHROME
        case "button" | "label" if not _is_panel_heading(element):
            return Hint.DETAIL
    return hint_of(tag) if "-" in tag else Hint.NONE


def _is_panel_heading(control: Element) -> bool:
    return "?" in control.text or control.matches("[aria-expanded], [role=tab], .tabs > label")


def _hint_of_hiding(block: Block) -> Hint:
    """Rates a hidden block.

    A closed tab or a long folded text is content that a click would show.
    """
    element = block.element
    classes = element.attr("class") or ""
    hidden = (
        "hidden" in element.attrs
        or (block.tag in _BOXES and element.attr("aria-hidden") == "true")
        or _HIDING_STYLE.search(element.attr("style") or "")
        or (_HIDING_CLASS.search(classes) and not _SHOWING_CLASS.search(classes))
    )
    if not hidden or element.matches(
        "[role=tabpanel], [role=region], [aria-labelledby], [hidden=until-found]"
    ):
        return Hint.NONE
    around = block.parent.element.attr("class") if block.parent else ""
    return Hint.NONE if _PANEL.search(f"{classes} {element.attr('id')} {around}") else Hint.DETAIL


def _is_section(block: Block, name: str) -> bool:
    """Whether the id is the anchor of a heading, and so names a topic and not a part."""
    if block.element.has_class("section"):
        return True
    first = block.opening()
    if first is None or first.tag not in HEADINGS or 2 * block.linked > block.size:
        return False
    if any(child.tag in ("button", "form") for child in block.children):
        return False
    return block.tag == "section" or not set(words_of(name)).isdisjoint(
        words_of(first.element.text)
    )


def _is_in_sentence(block: Block) -> bool:
    if block.tag not in ("span", "a", "time", "em", "strong", "b", "i"):
        return False
    neighbours = (block.element.previous_sibling, block.element.next_sibling)
    return any(isinstance(node, Text) and len(node.data.split()) > 1 for node in neighbours)
