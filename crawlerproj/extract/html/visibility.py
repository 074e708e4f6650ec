"""Links that a person could neither see nor open, judged by attributes and inline CSS."""

import re
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import islice

from turbohtml import Document, Element, Node

from crawlerproj.extract.html.content.names import words_of


class _Veil(Enum):
    REMOVED = auto()  # Nothing inside can undo it.
    INVISIBLE = auto()  # A descendant can, with `visibility: visible`.
    DISPLACED = auto()  # Off the screen or clipped. A descendant can, with `position: fixed`.


_LINKS = ("a", "area", "frame", "iframe")
_CANDIDATES = (
    "[hidden], [style]:is([style*=none i], [style*=hidden i], [style*=collapse i],"
    " [style*=opacity i], [style*=clip i], [style*=position i], [style*=margin i])"
)
_INLINE = frozenset({"a", "b", "em", "font", "i", "small", "span", "strong"})
_LONGEST = 1000  # Characters. A longer style is not read and counts as visible.
_FAR = 999  # Pixels.
_PIXELS = {"": 1, "px": 1, "pt": 1.33, "em": 16, "rem": 16, "%": 4, "vw": 4, "vh": 4}
_LENGTH = re.compile(r"([-+]?(?:\d+(?:\.\d*)?|\.\d+))(px|pt|r?em|%|vw|vh|)")
_NOT_DECLARATIONS = re.compile(r"""/\*.*?(?:\*/|$)|"[^"]*"|'[^']*'|url\([^)]*\)""", re.DOTALL)

_BAIT_NAMES = re.compile(r"honey[-_]?pot|(?:bot|spider|spam)[-_]?trap")
_WIDGET_NAMES = re.compile(
    r"menu|nav|drop ?down|accordion|collaps|expand|toggl|carousel|slide|swiper|slick|gallery|modal"
    r"|dialog|pop ?(?:up|over)|drawer|flyout|off ?canvas|tooltip|spoiler|pagina|lang|locale"
    r"|screen ?reader|visually"
    r"|\b(?:tabs?|tabpanel|panel?|more|tree|toc|pager|sr|skip|a11y|listbox|faq)\b"
)
_SCREEN_READER_TEXT = re.compile(r"\b(?:skip|jump) to\b|screen.?reader|accessib", re.IGNORECASE)
_REVEALING_TEXT = re.compile(r"\b(?:more|all|show|expand|mehr|plus|más)\b|更多|もっと", re.I)
_SCRIPTED_ATTRIBUTES = ("data-", "x-", "v-", "ng-", "ng:", ":", "@", "[", "wire:", "js", "on")
_WIDGET_ATTRIBUTES = ("popover", "aria-labelledby", "aria-expanded", "accesskey", "onfocus", "slot")
_WIDGET_TAGS = frozenset({"html", "body", "main", "nav", "menu", "dialog", "details", "noscript"})
_CONTENT_TAGS = frozenset({"main", "nav", "article", "section", "form", "h1", "h2", "h3", "h4"})
_POINTERS = ("aria-controls", "aria-owns", "popovertarget", "data-target", "data-bs-target", "for")
_CONTROL = (
    "button, summary, label, [role=button], [role=tab], [aria-expanded], [aria-haspopup],"
    ' [onclick], [onmouseover], [data-toggle], [data-bs-toggle], a[href="#"],'
    ' a[href^="javascript:" i], a:not([href], [name], [id])'
)
_PAGE_TAGS = ("html", "body", "main")
_APP_ROOTS = ("root", "app", "__next", "__nuxt", "___gatsby")
_MANY_LINKS = 4
_MANY_ELEMENTS = 40


def hidden_links(document: Document) -> set[Element]:
    """The a, area, frame and iframe elements that are hidden, with no sign of a way to them."""
    page = _Page(document)
    veils: dict[Node | None, frozenset[_Veil]] = {}
    links: set[Element] = set()
    for top in document.select(_CANDIDATES):
        if top in veils or not _veils_of(top) or not _may_hold_link(top) or page.may_show(top):
            continue
        # Each element is walked once: candidates inside this one are in `veils` afterwards.
        for element in top.iter_elements(include_self=True):
            veils[element] = _still_veiled(element, veils.get(element.parent, frozenset()))
            if (own := _veils_of(element)) - veils[element] and not page.may_show(element):
                veils[element] |= own
            if veils[element] and element.tag in _LINKS:
                links.add(element)
    links.update(
        frame
        for frame in document.select("iframe")
        if _has_no_area(frame) and not page.may_show(frame)
    )
    if areas := [link for link in links if link.tag == "area"]:
        # An area shows wherever its image does, however well the map itself is hidden.
        shown = {i.attr("usemap") for i in document.select("img[usemap]") if not veils.get(i)}
        maps = {area: area.closest("map") for area in areas}
        used = {m for m in set(maps.values()) if m and f"#{m.attr('name', m.attr('id'))}" in shown}
        links.difference_update(area for area in areas if maps[area] in used)
    return links


def is_concealed(element: Element) -> bool:
    """Whether the element's own markup hides it for now, even if something could show it."""
    return bool(_veils_of(element))


class _Page:
    """Looks for signs that a hidden element can be shown."""

    def __init__(self, document: Document) -> None:
        self._document = document
        # Many hidden elements can share one ancestor, with attributes of any length.
        self._widgets: dict[Element, bool] = {}

    def may_show(self, element: Element) -> bool:
        if _BAIT_NAMES.search(_names_of(element).lower()):
            return False
        if _has_handle(element) and self._is_dynamic:
            return True
        if _is_widget(element) or ((name := element.attr("id")) and name in self._targets):
            return True
        if element.tag in _LINKS:
            return (
                _is_offered(element)
                or self._is_in_widget(element, levels=1)
                or (self._is_dynamic and (_is_beside_control(element) or _is_in_a_set(element)))
            )
        if element.tag in ("ul", "ol", "div") and _tag_of(element.parent) == "li":
            return True  # The shape of a submenu.
        return (
            self._is_in_widget(element, levels=4)
            or _is_beside_control(element)
            or any(inner.tag == "a" and _is_offered(inner) for inner in _first_inside(element, 3))
            or (self._is_dynamic and _looks_like_content(element))
        )

    def _is_in_widget(self, element: Element, levels: int) -> bool:
        for outer in islice(element.ancestors, levels):
            if not isinstance(outer, Element) or outer.tag in _PAGE_TAGS:
                break
            if outer not in self._widgets:
                self._widgets[outer] = _is_widget(outer)
            # Opening these shows what they hold, but not a link or frame with a veil of its own.
            bare = element.tag in _LINKS and outer.tag in ("details", "noscript", "dialog")
            if self._widgets[outer] and not bare:
                return True
        return False

    @cached_property
    def _is_dynamic(self) -> bool:
        selector = "script:not([type*=json i]), style, link[rel~=stylesheet i], [onclick], [onload]"
        return self._document.select_one(selector) is not None

    @cached_property
    def _targets(self) -> set[str]:
        """The ids that some control points at."""
        selector = ", ".join(f"[{name}]" for name in _POINTERS)
        return {
            target.lstrip("#")
            for control in self._document.select(f'{selector}, a[href^="#"]')
            for name in (*_POINTERS, "href")
            for target in (control.attr(name) or "").split()
        }


def _may_hold_link(element: Element) -> bool:
    """Whether a hidden element may hold a link. A large one is not searched, to stay linear."""
    tags = [inner.tag for inner in islice(element.iter_elements(include_self=True), 4)]
    return len(tags) == 4 or any(tag in _LINKS for tag in tags)


def _has_handle(element: Element) -> bool:
    """Whether an element has an attribute by which a script or a stylesheet could show it."""
    if element.attr("class") or element.attr("id") or element.attr("name") or "-" in element.tag:
        return True
    return any(name.startswith(_SCRIPTED_ATTRIBUTES) for name in element.attrs)


def _is_widget(element: Element) -> bool:
    return (
        element.tag in _WIDGET_TAGS
        or any(name in element.attrs for name in _WIDGET_ATTRIBUTES)
        or _names_a_widget(_names_of(element))
    )


def _is_offered(link: Element) -> bool:
    """Whether a link is meant for a screen reader or a pager."""
    if {"next", "prev"} & set((link.attr("rel") or "").lower().split()):
        return True
    label = link.attr("aria-label") or next(link.stripped_strings, "")
    return bool(_SCREEN_READER_TEXT.search(label[:_LONGEST]))


def _is_beside_control(element: Element) -> bool:
    """Whether a toggle stands next to an element, or next to the list whose tail it is."""
    for node in (element, *islice(element.ancestors, 2)):
        if _tag_of(node) in _PAGE_TAGS:
            break
        for side in (node.previous_siblings, node.next_siblings):
            sibling = next((s for s in islice(side, 4) if isinstance(s, Element)), None)
            if sibling is not None and _is_control(sibling, adjacent=node == element):
                return True
    return False


def _is_in_a_set(link: Element) -> bool:
    """Whether a link is one of a run in a box of their own, such as a choice of countries."""
    near = (*islice(link.previous_siblings, 8), *islice(link.next_siblings, 8))
    others = sum(isinstance(n, Element) and n.tag == "a" and is_concealed(n) for n in near)
    return others + 1 >= _MANY_LINKS and _tag_of(link.parent) not in _PAGE_TAGS


def _is_control(element: Element, *, adjacent: bool) -> bool:
    return any(
        control.matches(_CONTROL)
        and (adjacent or _REVEALING_TEXT.search(next(control.stripped_strings, "")[:_LONGEST]))
        for control in (element, *_first_inside(element, 2))
    )


def _looks_like_content(element: Element) -> bool:
    """Whether a hidden element is a row, a picture or a block with headings.

    Bait is a link or two.
    """
    if element.tag in _CONTENT_TAGS or element.tag in ("li", "tr", "tbody", "dd", "ul", "ol"):
        return True
    inside = _first_inside(element, _MANY_ELEMENTS)
    return (
        len(inside) == _MANY_ELEMENTS
        or sum(inner.tag == "a" for inner in inside) >= _MANY_LINKS
        or any(inner.tag in _CONTENT_TAGS or inner.attr("alt") for inner in inside)
        or any(inner.tag != "a" and _has_handle(inner) for inner in inside)
        or (isinstance(element.parent, Element) and element.parent.attr("id") in _APP_ROOTS)
    )


def _first_inside(element: Element, count: int) -> list[Element]:
    return list(islice(element.iter_elements(), count))


def _tag_of(node: Node | None) -> str:
    return node.tag if isinstance(node, Element) else ""


def _names_of(element: Element) -> str:
    return f"{element.attr('id', '')} {element.attr('role', '')} {element.attr('class', '')}"


def _names_a_widget(names: str) -> bool:
    return bool(_WIDGET_NAMES.search(" ".join(words_of(names[:_LONGEST]))))


def _still_veiled(element: Element, inherited: frozenset[_Veil]) -> frozenset[_Veil]:
    style = _declarations(_style_of(element))
    if style.get("visibility") in ("visible", "initial"):
        inherited -= {_Veil.INVISIBLE}
    if style.get("position") == "fixed":
        inherited -= {_Veil.DISPLACED}
    return inherited


def _veils_of(element: Element) -> frozenset[_Veil]:
    hidden = "hidden" in element.attrs and (element.attr("hidden") or "").lower() != "until-found"
    return _veils(_style_of(element), hidden, element.tag in _INLINE)


def _style_of(element: Element) -> str:
    style = element.attr("style") or ""
    return style if len(style) <= _LONGEST else "display: block; visibility: visible"


@lru_cache(maxsize=2048)
def _veils(text: str, hidden: bool, inline: bool) -> frozenset[_Veil]:
    style = _declarations(text)
    moves = any(
        word in name for name in style for word in ("trans", "animation", "will-change", "filter")
    )
    veils = set()
    if style.get("display", "none" if hidden else "") == "none":
        veils.add(_Veil.REMOVED)
    if moves:  # It is about to fade, slide or unfold into view.
        return frozenset(veils)
    if _pixels(style.get("opacity")) == 0:
        veils.add(_Veil.REMOVED)
    if style.get("visibility") in ("hidden", "collapse"):
        veils.add(_Veil.INVISIBLE)
    if _is_off_screen(style) or _is_clipped_away(style, inline):
        veils.add(_Veil.DISPLACED)
    return frozenset(veils)


def _is_off_screen(style: dict[str, str]) -> bool:
    offsets = ["margin-left", "margin-top"]
    if style.get("position") in ("absolute", "fixed", "relative"):
        offsets += ["left", "top", "right"]
    # A padding as large as the margin is an old way to stretch a column.
    return "padding-left" not in style and any(
        (_pixels(style.get(name)) or 0) <= -_FAR for name in offsets
    )


def _is_clipped_away(style: dict[str, str], inline: bool) -> bool:
    display = style.get("display", "inline" if inline else "block")
    if display == "inline" and style.get("position") not in ("absolute", "fixed"):
        return False  # Sizes don't apply to it.
    # Responsive embeds have no height, and get their size from padding.
    if any(name.startswith(("padding", "min-")) and _pixels(style[name]) != 0 for name in style):
        return False
    return style.get("overflow") in ("hidden", "clip") and any(
        _pixels(style.get(name)) == 0 for name in ("width", "height", "max-width", "max-height")
    )


def _has_no_area(frame: Element) -> bool:
    style = _declarations(_style_of(frame))
    sizes = (_pixels(style.get(name, frame.attr(name))) for name in ("width", "height"))
    return all(size is not None and size <= 1 for size in sizes)


def _pixels(value: str | None) -> float | None:
    match = _LENGTH.fullmatch(value or "")
    return float(match[1]) * _PIXELS[match[2]] if match else None


@lru_cache(maxsize=2048)
def _declarations(text: str) -> dict[str, str]:
    """Parses an inline style. A property's last value wins, unless an earlier is `!important`."""
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in _NOT_DECLARATIONS.sub(" ", text.lower()).split(";"):
        name, _, value = declaration.partition(":")
        value, _, priority = value.partition("!")
        if value := value.strip():
            (important if priority.strip() == "important" else normal)[name.strip()] = value
    return normal | important
