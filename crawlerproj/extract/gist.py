"""What a page says, for telling it from other pages. The tree is left as it was."""

import contextlib
import hashlib
import re
from collections.abc import Iterable, Iterator

from turbohtml import Document, Element, PlainText

from crawlerproj.records import Gist
from crawlerproj.urls import Base, host_of

_COMPACT = PlainText(layout="strict", bullet="", table_cell_separator=" ")
_MEDIA = ("img", "video", "audio", "source", "embed", "object", "iframe", "frame", "image")
# Lazy loaders leave a placeholder in `src`, and each has its own name for the real one.
_is_source = re.compile(
    r"(?:data-.*)?src.*|data-(?:original|lazy|url|image|full).*|data|poster|(?:xlink:)?href"
).fullmatch
_BACKGROUND = re.compile(r"""url\(\s*["']?([^"')]+)""")
# Not <textarea>, which may hold a paste that is the page, or a text that shows it to be a copy.
_CONTROLS = "button, select, datalist"
_OTHER_SCHEMES = '[href^="mailto:" i], [href^="tel:" i]'
_TABLE_PARTS = ("table", "tbody", "thead", "tfoot", "tr", "td", "th")
# A table's text is padded to its widest cells, which is at most its rows times the page's size.
_MOST_PADDING = 50_000_000


def read_gist(document: Document, url: str, base: Base, size: int, links: Iterable[str]) -> Gist:
    host = host_of(url)
    on_site = f'a[href]:not([href*="//"], {_OTHER_SCHEMES}), a[href*="//{_quoted(host)}" i]'
    with _retagged(_laid_out(document, size), "div"):
        text = document.to_text(_COMPACT)
        with _retagged(document.select(f"{on_site}, {_CONTROLS}"), "script"):
            own = document.to_text(_COMPACT)
    titles = (element.text for element in document.iter_elements(("title", "h1")))
    return Gist(
        title=" ".join(" ".join(titles).split()),
        text=text,
        lines=list(filter(None, map(str.strip, own.splitlines()))),
        images=_images(document, base),
        links=list(links),
    )


def fingerprint(gist: Gist) -> bytes:
    """The same for pages with the same title, whole visible text and images."""
    parts = (gist.title, gist.text, *gist.images.values())
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).digest()[:16]


def _laid_out(document: Document, size: int) -> list[Element]:
    """The parts of the tables that must be read as blocks: a grid puts each cell on one line."""
    tables = document.find_all("table")
    if tables and sum(1 for _ in document.iter_elements(("tr", "td", "th"))) * size > _MOST_PADDING:
        return list(document.iter_elements(_TABLE_PARTS))
    layouts = (table for table in tables if table.select_one("table, h1, h2, h3, p + p"))
    return [part for table in layouts for part in _own_parts(table)]


def _own_parts(element: Element) -> Iterator[Element]:
    yield element
    if element.tag not in ("td", "th"):
        for child in element.children:
            if isinstance(child, Element) and child.tag in _TABLE_PARTS[1:]:
                yield from _own_parts(child)


def _images(document: Document, base: Base) -> dict[str, str]:
    return {source: base.resolve(source) or source for source in dict.fromkeys(_sources(document))}


def _sources(document: Document) -> Iterator[str]:
    for element in document.iter_elements(_MEDIA):
        # A counter's pixel has a new address each time.
        if element.attr("width") not in ("0", "1"):
            yield from filter(None, map(element.attr, filter(_is_source, element.attrs)))
    for element in document.select('[style*="url("]'):
        yield from _BACKGROUND.findall(element.attr("style") or "")


def _quoted(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


@contextlib.contextmanager
def _retagged(elements: list[Element], tag: str) -> Iterator[None]:
    """Changes how the text renderer treats some elements, which is cheaper than a copy."""
    tags = [element.tag for element in elements]
    for element in elements:
        element.tag = tag
    yield
    for element, original in zip(elements, tags, strict=True):
        element.tag = original
