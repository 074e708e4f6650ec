"""Reads a PDF's pages as Markdown, less their running headers, footers and page numbers."""

import re
import statistics
from collections import Counter
from typing import NamedTuple

from liteparse import LiteParse, ParsedPage

from crawlerproj.extract.model import UnreadableDocument

MOST_PAGES = 2_000
_MARGIN = 0.12  # Of a page's height, at its top and at its bottom.
_EMPTY_FENCE = re.compile(r"^```\w*\n\s*```$", re.MULTILINE)
_OUTER_RULES = re.compile(r"\A(?:\s*---\n)+|(?:\n---\s*)+\Z")
_NUMBERS = re.compile(r"\d+|\b[ivxlc]+\b")
_OUTER_LINES = 3


class _Edge(NamedTuple):
    """A page's first or last line, which stands apart in the margin."""

    text: str
    level: int  # Its distance from the top, roughly.
    has_page_number: bool

    @property
    def shape(self) -> str:
        return _letters(_NUMBERS.sub("0", self.text))


def read_pages(data: bytes) -> list[str]:
    """Each page's Markdown, which is empty for a page without text."""
    # liteparse hands anything but a PDF to LibreOffice or ImageMagick.
    if (start := data.find(b"%PDF-", 0, 1024)) < 0:
        raise UnreadableDocument("it was sent as a PDF, and is none")
    data = data[start:]
    # With OCR on, it would download a model.
    count = LiteParse(ocr_enabled=False, quiet=True, max_pages=1).parse(data).total_pages
    if count > MOST_PAGES:
        raise UnreadableDocument(f"it has {count:,} pages, and at most {MOST_PAGES:,} are read")
    parser = LiteParse(
        ocr_enabled=False,
        quiet=True,
        max_pages=MOST_PAGES,
        output_format="markdown",
        image_mode="off",
    )
    pages = parser.parse(data).pages
    sizes = [item.height for page in pages for item in page.text_items]
    usual_size = statistics.median(sizes or [0])
    edges = [_edges(page, usual_size) for page in pages]
    shapes = Counter((edge.level, edge.shape) for found in edges for edge in found)
    numbered = Counter(edge.level for found in edges for edge in found if edge.has_page_number)
    often = max(2, len(pages) // 4)

    def is_running(edge: _Edge) -> bool:
        is_numbered = edge.has_page_number and (numbered[edge.level] >= often or edge.shape == "0")
        enough = 2 if edge.has_page_number else often
        return is_numbered or shapes[edge.level, edge.shape] >= enough

    return [
        _without(page.markdown, [edge.text for edge in found if is_running(edge)])
        for page, found in zip(pages, edges, strict=True)
    ]


def _edges(page: ParsedPage, usual_size: float) -> list[_Edge]:
    items = sorted((it for it in page.text_items if it.text.strip()), key=lambda it: it.y)
    found = []
    for ordered in (items, items[::-1]) if items else ():
        outer = ordered[0]
        line = [it for it in ordered if abs(it.y - outer.y) <= outer.height / 2]
        rest = ordered[len(line) :]
        in_margin = not _MARGIN * page.height < outer.y < (1 - _MARGIN) * page.height
        is_apart = not rest or abs(rest[0].y - outer.y) > 1.6 * outer.height
        if in_margin and is_apart and outer.height <= 1.25 * usual_size:
            text = " ".join(it.text for it in sorted(line, key=lambda it: it.x))
            words = re.findall(r"\w+", text)
            is_numbered = bool({page.page_label, str(page.page_num)} & {*words[:1], *words[-1:]})
            found.append(_Edge(text, round(outer.y / 6), is_numbered))
    return list(dict.fromkeys(found))


def _without(markdown: str, running: list[str]) -> str:
    lines = markdown.split("\n")
    filled = [at for at, line in enumerate(lines) if _letters(line)]
    unwanted = set(map(_letters, running))
    for at in filled[:_OUTER_LINES] + filled[: -_OUTER_LINES - 1 : -1]:
        if (letters := _letters(lines[at])) in unwanted and not lines[at].startswith("|"):
            unwanted.remove(letters)
            lines[at] = ""
    kept = _EMPTY_FENCE.sub("", "\n".join(lines))
    return _OUTER_RULES.sub("", f"{kept}\n").strip()


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
