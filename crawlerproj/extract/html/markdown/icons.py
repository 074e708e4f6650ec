"""Gives words or a sign to icons that carry meaning: ticks and crosses in tables, and emoji."""

import re

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.content.names import SPOKEN_ONLY, words_of
from crawlerproj.extract.html.markdown.shapes import CROSS, TICK, sign_drawn_by

_ICON = (
    "svg, img, :is(i, span, div, td):empty:is([class], [title], [aria-label]),"
    f" [type=checkbox][disabled], {SPOKEN_ONLY}"
)
_LABELS = ("aria-label", "title", "data-tooltip")
_NAMES = ("class", "data-icon", "data-lucide", "data-testid", "name", "href", "xlink:href", "src")
_TICKS = frozenset({"check", "checkmark", "tick", "yes", "ok", "done", "included", "supported"})
_CROSSES = frozenset({"cross", "xmark", "times", "close", "cancel", "unsupported", "excluded"})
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
        if cell is not None and (meaning := _meaning_of(cell)):
            (cell.select_one("a[href]") or cell).text = meaning


def _meaning_of(cell: Element) -> str:
    """What a cell says, if it shows nothing but an icon."""
    parts = []
    for part in cell.iter_elements(include_self=True):
        parts.append(part)
        if len(parts) > _MOST_PARTS or part.tag == "button" or part.attr("alt"):
            return ""
    unseen = cell.select(f"svg, {SPOKEN_ONLY}")
    spoken = " ".join(" ".join(part.text for part in unseen).split())
    if len("".join(cell.text.split())) > len(spoken.replace(" ", "")):
        return ""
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
    return "" if _TICKS.isdisjoint(words) or element.select_one("input") else TICK
