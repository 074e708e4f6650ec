"""Gives words or a sign to icons that carry meaning: ticks and crosses in tables, and emoji."""

import re
from itertools import islice, pairwise

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.content.names import SPOKEN_ONLY, words_of
from crawlerproj.extract.html.markdown.shapes import CROSS, TICK, sign_drawn_by

_ICON = (
    "svg, img, :is(i, span, div, td):empty:is([class], [title], [aria-label]),"
    f" [type=checkbox][disabled], {SPOKEN_ONLY}"
)
_ONE_ICON = "svg:not(svg *), img, i:empty, span:empty[title]"
_LABELS = ("aria-label", "title", "data-tooltip")
_NAMES = ("class", "data-icon", "data-lucide", "data-testid", "name", "href", "xlink:href", "src")
_TICKS = frozenset({"check", "checkmark", "tick", "yes", "ok", "done", "included", "supported"})
_CROSSES = frozenset({"cross", "xmark", "times", "close", "cancel", "unsupported", "excluded"})
_NEGATIONS = frozenset({"no", "not", "non"})
_COLUMN_NAMES = frozenset({"check", "ok", "done", "times", "close", "cancel"})
_ICON_FILE_WORDS = frozenset({"x", "no", "icon", "mark", "circle", "green", "red", "small"})
# Utility classes such as `no-wrap` and `gap-x-2` have these words too.
_SHORT_CROSS = re.compile(
    r"(?:^|[\s/#]|(?:icon|bi|fa|lucide|feather|ti|ph|mark|status|is|circle|square)[-_]+)"
    r"(?:x|no|remove|not[-_](?:included|supported))(?:-(?:lg|circle|square|mark|icon))?(?:$|[\s.])",
    re.IGNORECASE,
)
_LONGEST = 80  # Characters of a label.
_MOST_PARTS = 12  # Elements in a cell that is only an icon.


def spell_icons(root: Node) -> None:
    for image in list(root.iter_elements("img")):
        if "emoji" in (image.attr("class") or "") and (alt := image.attr("alt")):
            image.replace_with(Text(alt))
    cells = (
        icon.closest("td")
        for table in root.find_all("table")
        if not table.select_one("table")
        for icon in table.select(_ICON)
    )
    for cell in dict.fromkeys(cells):
        if cell is None or not _shows_only_icons(cell):
            continue
        if _has_separate_icons(cell):
            _spell_each(cell)
        elif meaning := _meaning_of(cell):
            (cell.select_one("a[href]") or cell).text = meaning


def _has_separate_icons(cell: Element) -> bool:
    """Whether a cell has several icons and no words for them all, unlike a rating's stars."""
    icons = cell.select(_ONE_ICON)
    if len(icons) < 2 or cell.select_one(SPOKEN_ONLY):
        return False
    labelled = (e for e in cell.iter_elements(include_self=True) if any(map(e.attr, _LABELS)))
    return not any(len(holder.select(_ONE_ICON)) == len(icons) for holder in labelled)


def _spell_each(cell: Element) -> None:
    """Spells icons that stand side by side, and leaves those that mean nothing as they are."""
    for icon in cell.select(_ONE_ICON):
        holder = icon.parent
        if isinstance(holder, Element) and holder != cell and len(holder.children) == 1:
            icon = holder  # It may have the label.
        box = icon.wrap(Element("span"))
        if meaning := _meaning_of(box):
            (box.select_one("a[href]") or box).text = meaning
            box.append(Text(" "))


def _shows_only_icons(cell: Element) -> bool:
    if next(islice(cell.iter_elements(), _MOST_PARTS - 1, None), None) is not None:
        return False
    return len("".join(cell.text.split())) <= len(_spoken_in(cell).replace(" ", ""))


def _spoken_in(cell: Element) -> str:
    return " ".join(" ".join(part.text for part in cell.select(f"svg, {SPOKEN_ONLY}")).split())


def _meaning_of(cell: Element) -> str:
    """What an element that shows nothing but an icon says."""
    parts = list(cell.iter_elements(include_self=True))
    if any(part.tag == "button" or part.attr("alt") for part in parts):
        return ""
    spoken = _spoken_in(cell)
    if cell.select_one("svg text, svg style"):
        spoken = ""
    label = spoken or next((text for p in parts for text in map(p.attr, _LABELS) if text), "")
    if label and len(label) <= _LONGEST and not cell.select_one("img"):
        return label
    for part in cell.select("img") or reversed(parts):
        if sign := _sign_named_by(part):
            return sign
    drawing = cell.select_one("svg")
    return sign_drawn_by(drawing) if drawing else ""


def _sign_named_by(element: Element) -> str:
    if element.matches("[type=checkbox][disabled]"):
        return TICK if "checked" in element.attrs else CROSS
    if element.tag == "a":
        return ""
    names = " ".join((element.attr(name) or "").rpartition("/")[2][:200] for name in _NAMES)
    words = words_of(names)
    if element.tag == "td":  # Its class may name its column, such as a share's closing price.
        words = [word for word in words if word not in _COLUMN_NAMES]
    elif element.tag == "img":  # A "check-shirt.jpg" is a photograph.
        named = set(words_of((element.attr("src") or "").rpartition("/")[2].partition(".")[0]))
        if not named <= _TICKS | _CROSSES | _ICON_FILE_WORDS:
            return ""
    if _SHORT_CROSS.search(names) or not _CROSSES.isdisjoint(words):
        return CROSS
    if _TICKS.isdisjoint(words) or element.select_one("input") or "form" in words:
        return ""
    is_denied = any(one in _NEGATIONS and other in _TICKS for one, other in pairwise(words))
    return CROSS if is_denied or "blank" in words else TICK
