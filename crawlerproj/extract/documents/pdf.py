"""Reads a PDF's pages as Markdown, less their running headers, footers and page numbers."""

import html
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
_XMP_TITLE = re.compile(r"<dc:title[^>]*>\s*<rdf:Alt[^>]*>\s*<rdf:li[^>]*>([^<]*)")


class _Edge(NamedTuple):
    """A page's first or last line, which stands apart in the margin."""

    text: str
    level: int  # Its distance from the top, roughly.
    has_page_number: bool
    page: int

    @property
    def shape(self) -> str:
        return _letters(_NUMBERS.sub("0", self.text))

    @property
    def forms(self) -> set[tuple[object, ...]]:
        """What it shares with its repeats: all its text, or all but a number that counts pages."""
        if self.has_page_number or self.shape == "0":
            return {(self.level, self.shape)}
        text = self.text
        counting = {
            (self.level, text[: it.start()], int(it[0]) - self.page, text[it.end() :])
            for it in re.finditer(r"\d{1,6}", text)
        }
        return {(self.level, _letters(text)), *counting}


class Pdf(NamedTuple):
    pages: list[str]  # Each one's Markdown, which is empty for a page without text.
    title: str  # From its XMP metadata.


def read_pdf(data: bytes) -> Pdf:
    """Reads a PDF whole, or raises `UnreadableDocument` or liteparse's `ParseError`."""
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
        extract_document_metadata=True,
        keep_headers_footers=True,  # Its own removal also takes lines of the text.
    )
    result = parser.parse(data)
    pages = result.pages
    sizes = [item.height for page in pages for item in page.text_items]
    usual_size = statistics.median(sizes or [0])
    edges = [_edges(page, usual_size) for page in pages]
    forms = Counter(form for found in edges for edge in found for form in edge.forms)
    numbered = Counter(edge.level for found in edges for edge in found if edge.has_page_number)
    often = max(2, len(pages) // 4)

    def is_running(edge: _Edge) -> bool:
        is_numbered = edge.has_page_number and (numbered[edge.level] >= often or edge.shape == "0")
        enough = 2 if edge.has_page_number else often
        return is_numbered or any(forms[form] >= enough for form in edge.forms)

    texts = [
        _without(page.markdown, [edge.text for edge in found if is_running(edge)])
        for page, found in zip(pages, edges, strict=True)
    ]
    title = _XMP_TITLE.search((result.doc_meta and result.doc_meta.xmp) or "")
    return Pdf(texts, " ".join(html.unescape(title[1]).split()) if title else "")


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
            found.append(_Edge(text, round(outer.y / 6), is_numbered, page.page_num))
    return list(dict.fromkeys(found))


def _without(markdown: str, running: list[str]) -> str:
    lines = markdown.split("\n")
    filled = [at for at, line in enumerate(lines) if _letters(line)]
    unwanted = set(map(_letters, running))
    for at in filled[:_OUTER_LINES] + filled[: -_OUTER_LINES - 1 : -1]:
        if (letters := _letters(lines[at])) in unwanted and not lines[at].startswith("|"):
            unwanted.remove(letters)
            lines[at] = ""
    for text in running:  # A header may have been joined to the paragraph below it.
        if filled and _letters(text) in unwanted and len(words := re.findall(r"\w+", text)) > 2:
            header = r"\W+".join(words)
            lines[filled[0]] = re.sub(rf"^{header} ", "", lines[filled[0]])
    kept = _EMPTY_FENCE.sub("", "\n".join(lines))
    return _OUTER_RULES.sub("", f"{kept}\n").strip()


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
