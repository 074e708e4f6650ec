"""Removes what a tag, a role or a name marks as no content: menus, banners, forms, comments."""

import re
from collections import Counter

from turbohtml import Element, Node, Text

from crawlerproj.extract.blocks import HEADINGS, Block, lineage, remove_unless_all, size_of
from crawlerproj.extract.names import Hint, hint_of, words_of

_ROLES = {
    **dict.fromkeys(("navigation", "contentinfo", "search", "dialog", "alertdialog"), Hint.OVERLAY),
    **dict.fromkeys(("banner", "complementary", "menu", "menubar", "toolbar"), Hint.CHROME),
    **dict.fromkeys(("tooltip", "listbox"), Hint.DETAIL),
}
_BOXES = frozenset({"div", "section", "aside", "header", "form", "ul", "ol", "table", "td"})
_NEVER_CHROME = frozenset({"pre", "code", "math", "br", "dt", "dd", "details", "summary"})
_PLAIN_TAGS = frozenset({"div", "span", "p", "li", "a", "img"})
_NOTE = re.compile(r"note|admonition|callout|warning|\btip\b|topic|caution|alert")
_PANEL = re.compile(r"tab(?!le)|accordion|collaps|expand|panel|faq|answer|toggle|spoiler", re.I)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_HIDING_CLASS = re.compile(r"(?<!\S)(?:hidden|hide|d-none)(?!\S)")
_SHOWING_CLASS = re.compile(r":(?:block|flex|grid|inline|table)|d-(?:sm|md|lg|xl)-")

_WRAPPER_SHARE = 0.5  # With this much of the prose, an element is no chrome, whatever its name.
_LONGEST_DETAIL = 600  # Characters, as are the rest.
_LEAST_ARTICLE = 500
_LEAST_INTRODUCTION = 150


def remove_landmarks(root: Element, landmarks: list[Element], kept: set[Node]) -> None:
    """Spares a table of contents, a quotation's source, and a <nav> that is all a <main> offers."""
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


def remove_chrome(page: Block, kept: set[Node], *, discussion: bool) -> None:
    code = lineage(page.element.iter_elements("pre"))
    hints: dict[Block, Hint] = {}

    def is_overlay(block: Block) -> bool:
        hint = _hint(block)
        if not hint or block.element in kept or _is_in_sentence(block):
            return False
        if hint is Hint.COMMENTS or block.element not in code:
            hints[block] = hint
        return hints.get(block) is Hint.OVERLAY and block.size < page.size

    page.drop(page.find(is_overlay))
    chrome = page.find(lambda block: block in hints and _is_minor(block, hints[block], page))
    page.drop(_without_listings(chrome, page))
    if not discussion and Hint.COMMENTS in hints.values():
        comments = page.find(lambda block: hints.get(block) is Hint.COMMENTS)
        if page.prose - sum(block.prose for block in comments) >= _LEAST_ARTICLE:
            page.drop(block for block in comments if block.tag in _BOXES or block.children)


def _is_minor(block: Block, hint: Hint, page: Block) -> bool:
    if hint is Hint.COMMENTS:
        return False
    if hint is Hint.DETAIL and (block.size > _LONGEST_DETAIL or block.tag in ("td", "tr")):
        return False
    if block.prose < _WRAPPER_SHARE * page.prose:
        return True
    # A long menu can outweigh a short page.
    return block.linked > 0.8 * block.size and page.size - page.linked > block.size - block.linked


def _without_listings(chrome: list[Block], page: Block) -> list[Block]:
    """Like blocks that together hold most of the prose are the page's items, however named."""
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


def _hint_of_tag(element: Element, tag: str) -> Hint:
    match tag:
        case "form":
            return Hint.DETAIL
        case "aside" if not _NOTE.search(f"{element.attr('class')} {element.attr('role')}"):
            return Hint.CHROME
        case "header" if not element.closest("main, article, section, [role=main]"):
            return Hint.CHROME
        # One that opens a panel is that panel's heading.
        case "button" | "label" if not (element.attr("aria-expanded") or "?" in element.text):
            return Hint.DETAIL
    return hint_of(tag) if "-" in tag else Hint.NONE


def _hint_of_hiding(block: Block) -> Hint:
    """A closed tab or a long folded text is content that a click would show."""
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
