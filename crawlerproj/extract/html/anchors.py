"""Reads a stored page again for the anchors that lead to its headings."""

from urllib.parse import unquote

from turbohtml import Element, Text

from crawlerproj.content_types import charset
from crawlerproj.extract.html.markdown import references
from crawlerproj.extract.html.parsing import PageTooComplex, parse
from crawlerproj.records import Body

_WRAPPERS = 3  # Around a heading, whose id may stand for the heading's.
_WHOLE_PAGE = ("main", "body", "html")


def heading_anchors(body: Body) -> list[tuple[str, str]]:
    """Each heading's text and its anchor, or "" if it has none, in the page's order."""
    try:
        document = parse(body.data, charset(body.content_type))
    except PageTooComplex:
        return []
    headings = document.select(references.HEADINGS)
    anchors = [_anchor(heading) for heading in headings]
    references.drop_permalinks(document)
    return [(heading.text, anchor) for heading, anchor in zip(headings, anchors, strict=True)]


def _anchor(heading: Element) -> str:
    """The name that the heading's permalink uses, or else the nearest."""
    names = [_name(it) for it in (heading, *heading.select("[id], a[name]"))]
    element = heading
    for _ in range(_WRAPPERS):
        markers, is_first = _markers_before(element)
        parent = element.parent
        if not (is_first and isinstance(parent, Element)) or parent.tag in _WHOLE_PAGE:
            names += markers
            break
        names += (_name(parent), *markers) if parent.tag == "section" else (*markers, _name(parent))
        element = parent
    names = [name for name in names if name]
    links = (unquote(link.attr("href") or "")[1:] for link in heading.select("a[href^='#']"))
    return next((name for name in links if name in names), names[0] if names else "")


def _markers_before(element: Element) -> tuple[list[str], bool]:
    """The names of the empty elements just before one, and whether nothing else precedes it."""
    names, node = [], element.previous_sibling
    while node is not None:
        if isinstance(node, Element):
            if node.tag not in ("a", "span", "div", "p") or node.text.strip():
                return names, False
            names += (_name(it) for it in (node, *node.select("a[id], a[name]")))
        elif isinstance(node, Text) and node.data.strip():
            return names, False
        node = node.previous_sibling
    return names, True


def _name(element: Element) -> str:
    return element.attr("id") or (element.tag == "a" and element.attr("name")) or ""
