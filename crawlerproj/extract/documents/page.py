"""Makes a `ParsedPage` of a document."""

import re
from dataclasses import replace
from urllib.parse import unquote

from turbohtml import Document

from crawlerproj.content_types import media_type
from crawlerproj.document_types import PLAIN, file_name
from crawlerproj.extract.documents.conversion import convert
from crawlerproj.extract.documents.markup import html_of
from crawlerproj.extract.html import selectors
from crawlerproj.extract.html.links import find_links
from crawlerproj.extract.html.page import content_hash, read_fields
from crawlerproj.extract.html.parsing import parse
from crawlerproj.extract.identity import fingerprint
from crawlerproj.extract.model import ExtractOptions, ParsedPage
from crawlerproj.records import Body, MainContent, Reason, VisibleContent, printable, skipped
from crawlerproj.urls import Base

_LONGEST_TITLE = 150
_FRONT_MATTER = re.compile(r"\A---\r?\n(\w+:.*?\n)---\r?\n", re.DOTALL)
_FRONT_TITLE = re.compile(r"""^title: *["']?(.+?)["']?\r?$""", re.MULTILINE)


def read_document(body: Body, url: str, extraction: ExtractOptions | None) -> ParsedPage:
    """Parses a document into its links and, with `extraction`, its record's fields."""
    converted = convert(body, url)
    if converted is None:
        fate = skipped(Reason.NOT_HTML, printable(media_type(body.content_type)))
        return ParsedPage({}, set(), soft_failure=fate)
    kind, markdown, page_offsets, own_title = converted
    if not any(map(str.isalnum, markdown)):
        return ParsedPage({}, set(), soft_failure=skipped(Reason.NO_TEXT, kind), media_type=kind)
    front = None if kind == PLAIN else _FRONT_MATTER.match(markdown)
    html = html_of(markdown[front.end() :] if front else markdown, kind)
    document, base = parse(html.encode(errors="replace"), "utf-8", url), Base(url)
    declared = _FRONT_TITLE.search(front[1]) if front else None
    title = declared[1] if declared else _title(document) or own_title[:_LONGEST_TITLE]
    links = find_links(document, base)[0]
    visible = VisibleContent(title, markdown, markdown.splitlines(), {}, list(links))
    parsed = ParsedPage(links, set(), visible=visible, media_type=kind)
    if extraction is None or extraction.only:
        return parsed
    parsed.matched = selectors.matching(document, extraction)
    no_data = dict.fromkeys(extraction.data)
    fields = read_fields(document, base, replace(extraction, full=True), links, no_data)
    fields |= {"title": title or unquote(file_name(url)), "media_type": kind}
    if not extraction.select:
        fields["markdown"] = markdown
        if extraction.text and kind == PLAIN:
            fields["text"] = markdown
        if page_offsets:
            fields["page_offsets"] = page_offsets
    parsed.fields = fields | {"content_hash": content_hash(fields)}
    parsed.main = MainContent(title, markdown, [], "")
    parsed.fingerprint = fingerprint(parsed.main, visible)
    return parsed


def _title(document: Document) -> str:
    """A heading among the first blocks, the highest there, or else a short first line."""
    blocks = document.select("body > *")[:3]
    headings = sorted((it for it in blocks if re.fullmatch("h[1-6]", it.tag)), key=lambda h: h.tag)
    for block in (*headings, *(it for it in blocks[:1] if it.tag in ("p", "pre"))):
        line = " ".join(block.text.strip().partition("\n")[0].split())
        if 0 < len(line) <= _LONGEST_TITLE:
            return line
    return ""
