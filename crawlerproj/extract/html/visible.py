"""What a page says, for telling it from other pages. The tree is left as it was."""

import contextlib
import re
from collections.abc import Iterable, Iterator

from turbohtml import Document, Element, PlainText

from crawlerproj.records import VisibleContent
from crawlerproj.urls import Base, host_of

_COMPACT = PlainText(layout="strict", bullet="", table_cell_separator=" ")
_MEDIA = ("img", "video", "audio", "source", "embed", "object", "iframe", "frame", "image")
# Lazy loaders leave a placeholder in `src`, and each has its own name for the real one.
_is_source = re.compile(
    r"(?:data-.*)?src.*|data-(?:original|lazy|url|image|full).*|data|poster|(?:xlink:)?href"
).fullmatch
_FRAME = "nav, aside, body > header, body > footer, [role=banner], [role=contentinfo]"
_is_picture_or_script = re.compile(
    r"(?i)^(?:#|javascript:|$)|\.(?:jpe?g|png|gif|webp|avif)\b"
).search
_BACKGROUND = re.compile(r"""url\(\s*["']?([^"')]+)""")
# Not <textarea>, which may hold a paste that is the page, or a text that shows it to be a copy.
_CONTROLS = "button, select, datalist"
_OTHER_SCHEMES = '[href^="mailto:" i], [href^="tel:" i]'
_TABLE_PARTS = ("table", "tbody", "thead", "tfoot", "tr", "td", "th")
# A table's text is padded to its widest cells, which is at most its rows times the page's size.
_MOST_PADDING = 50_000_000


Media = list[tuple[Element, str]]  # Each source as written, with its element.


def read_visible(
    document: Document, url: str, base: Base, size: int, links: Iterable[str], media: Media
) -> VisibleContent:
    host = host_of(url)
    on_site = f'a[href]:not([href*="//"], {_OTHER_SCHEMES}), a[href*="//{_quoted(host)}" i]'
    with _retagged(_laid_out(document, size), "div"):
        text = document.to_text(_COMPACT)
        with _retagged(document.select(f"{on_site}, {_CONTROLS}"), "script"):
            own = document.to_text(_COMPACT)
    titles = (element.text for element in document.iter_elements(("title", "h1")))
    return VisibleContent(
        title=" ".join(" ".join(titles).split()),
        text=text,
        lines=list(filter(None, map(str.strip, own.splitlines()))),
        images={source: base.resolve(source) or source for _, source in media},
        links=list(links),
    )


def media_outside_frame(media: Media, base: Base) -> list[str]:
    """The page's pictures and players, less those in its frame and in links to other pages."""
    found = (
        source
        for element, source in media
        if not (element.closest(_FRAME) or _leads_to_page(element.closest("a[href]")))
    )
    return [base.resolve(source) or source for source in dict.fromkeys(found)]


def _leads_to_page(link: Element | None) -> bool:
    return link is not None and not _is_picture_or_script(link.attr("href") or "")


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


def find_media(document: Document) -> Iterator[tuple[Element, str]]:
    for element in document.iter_elements(_MEDIA):
        # A counter's pixel has a new address each time.
        if element.attr("width") not in ("0", "1") and element.attr("height") not in ("0", "1"):
            for source in filter(None, map(element.attr, filter(_is_source, element.attrs))):
                yield element, source
    for element in document.select('[style*="url("]'):
        for source in _BACKGROUND.findall(element.attr("style") or ""):
            yield element, source


def _quoted(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


@contextlib.contextmanager
def _retagged(elements: list[Element], tag: str) -> Iterator[None]:
    """Retags some elements for a while, to change their rendered text without copying the tree."""
    tags = [element.tag for element in elements]
    for element in elements:
        element.tag = tag
    yield
    for element, original in zip(elements, tags, strict=True):
        element.tag = original
