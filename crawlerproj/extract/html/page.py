"""Parses one HTML page. The result depends on its bytes, its URL and the options alone."""

import hashlib
from typing import Any

import orjson
from turbohtml import Document, Node

from crawlerproj.extract.html import selectors
from crawlerproj.extract.html.content.main import full_content, page_content
from crawlerproj.extract.html.data.fields import read_data
from crawlerproj.extract.html.detect.challenges import challenge_of
from crawlerproj.extract.html.detect.shells import is_shell
from crawlerproj.extract.html.detect.soft_404 import is_soft_404
from crawlerproj.extract.html.links import base_of, find_links, keep_on_route, refresh_of
from crawlerproj.extract.html.markdown import markdown
from crawlerproj.extract.html.metadata import description_of, language_of, title_of
from crawlerproj.extract.html.parsing import PageTooComplex, parse
from crawlerproj.extract.html.signals import read_signals
from crawlerproj.extract.html.visible import Media, find_media, media_outside_frame, read_visible
from crawlerproj.extract.identity import fingerprint
from crawlerproj.extract.model import ExtractOptions, ParsedPage
from crawlerproj.records import MainContent, Reason, failed
from crawlerproj.urls import Base

_INSTANT_REFRESH = 1.0  # Seconds. Nobody reads a page that moves on as soon as this.
_TELLING_FIELDS = ("texts", "extract", "rows", "product")  # Pages that differ in one are distinct.


def read_page(
    data: bytes,
    url: str,
    charset: str | None,
    extraction: ExtractOptions | None,
    rendered: bool = False,
) -> ParsedPage:
    """Parses an HTML page into its links, its signals and, with `extraction`, its record's fields.

    `rendered` is for the browser's snapshot of a page.
    """
    document = parse(data, charset, url)
    if challenge := challenge_of(document):
        return ParsedPage({}, set(), soft_failure=failed(Reason.BLOCKED, challenge))
    base_url, base = base_of(document, url)
    parsed = ParsedPage(*find_links(document, base, rendered))
    if (refresh := refresh_of(document, base, base_url)) and refresh[1] != url:
        if refresh[0] <= _INSTANT_REFRESH:
            parsed.moves_to = refresh[1]
            return parsed
        parsed.links.setdefault(refresh[1], "")
        parsed.hidden.discard(refresh[1])
    parsed.is_shell = not rendered and is_shell(document)
    if is_soft_404(document):
        parsed.soft_failure = failed(Reason.SOFT_404)
        return parsed
    media = list(find_media(document))
    parsed.visible = read_visible(document, url, base, len(data), parsed.links, media)
    parsed.signals = read_signals(document, base)
    if extraction:
        found = read_data(document, url, base, extraction.data) if extraction.data else {}
        if extraction.only and not found[extraction.only]:
            return parsed
        keep_on_route(document, url)
        parsed.matched = selectors.matching(document, extraction)
        main = parsed.main = _outside_markdown(document, base, parsed.visible.title, media)
        fields = parsed.fields = read_fields(document, base, extraction, parsed.links, found)
        main.markdown = fields["markdown"]
        # What counts as the same page doesn't depend on these two.
        if extraction.full or extraction.select:
            main.markdown = _main_markdown(parse(data, charset, url), base, extraction)
        if values := [fields[name] for name in _TELLING_FIELDS if fields.get(name)]:
            main.values += orjson.dumps(values).decode()
        parsed.fingerprint = fingerprint(main, parsed.visible)
    return parsed


def challenge_in(data: bytes, charset: str | None) -> str | None:
    """The kind of bot challenge that an error's body is, if it is one."""
    try:
        return challenge_of(parse(data, charset))
    except PageTooComplex:
        return None


def _outside_markdown(document: Document, base: Base, title: str, media: Media) -> MainContent:
    """The parts of the main content that must be read before the page is cut down to it."""
    written = "".join(area.text for area in document.find_all("textarea")).strip()
    return MainContent(title, "", media_outside_frame(media, base), written)


def _main_markdown(document: Document, base: Base, extraction: ExtractOptions) -> str:
    markdown.prepare(document)
    content = page_content(document, full=False, comments=extraction.comments)
    return markdown.convert(content, base, text=False)[0]


def read_fields(
    document: Document,
    base: Base,
    extraction: ExtractOptions,
    links: dict[str, str],
    data: dict[str, Any],
) -> dict[str, Any]:
    """The fields of a page's record. The tree is cut down to its content."""
    fields: dict[str, Any] = {
        "title": title_of(document),
        "description": description_of(document),
        "language": language_of(document),
    }
    # The user's selectors see the page as it was served.
    extracted = selectors.extracted(document, extraction, base)
    content: Node
    if extraction.select:
        elements = selectors.selected(document, extraction.select)
        fields["texts"] = [selectors.text_of(element) for element in elements]
        content = selectors.gathered(elements)
        markdown.prepare(content)
        content = full_content(content)
    else:
        markdown.prepare(document)
        content = page_content(document, full=extraction.full, comments=extraction.comments)
    fields["markdown"], text = markdown.convert(content, base, text=extraction.text)
    if text is not None:
        fields["text"] = text
    fields |= extracted | data
    fields["links"] = [{"url": url, "text": text} for url, text in links.items()]
    fields["content_hash"] = content_hash(fields)
    return fields


def content_hash(fields: dict[str, Any]) -> str:
    hashed = [fields["title"], fields["markdown"], fields.get("extract", {})]
    hashed += (fields[name] for name in ("rows", "product") if fields.get(name))
    return hashlib.sha256(orjson.dumps(hashed)).hexdigest()
