"""Page records made from Scrapy responses, outside any crawl of ours."""

from typing import Any

from crawlerproj.extract import ParsedPage, is_page, parse_body
from crawlerproj.extract.html import signals
from crawlerproj.options import Options
from crawlerproj.records import Body, Page, timestamp
from crawlerproj.results.export.pages import extract_options_for
from crawlerproj.urls import web_url

Response = Any  # Scrapy's, which this package must not import.


def parse_response(response: Response, options: Options) -> ParsedPage | None:
    """Parses a response with its headers. None if it is no page."""
    content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
    if not content_type and (encoding := getattr(response, "encoding", None)):
        content_type = f"text/html; charset={encoding}"  # It was made in code, not fetched.
    if not is_page(content_type, response.body):
        return None
    url = web_url(response.url) or response.url
    parsed = parse_body(Body(response.body, content_type), url, extract_options_for(options))
    headers = {
        name: [line.decode("latin-1") for line in lines]
        for name in signals.HEADERS
        if (lines := response.headers.getlist(name))
    }
    parsed = signals.with_header_links(parsed, headers, url)
    parsed.signals = signals.with_headers(parsed.signals, headers, url)
    return parsed


def record_of(response: Response, parsed: ParsedPage) -> Page:
    """A parsed response's record, with the fields that a first crawl would give it."""
    request = response.request
    meta = request.meta if request else {}
    parent = request.headers.get("Referer") if request else None
    return {
        "url": response.url,
        "requested_url": meta.get("redirect_urls", [response.url])[0],
        "status": response.status,
        "depth": meta.get("depth", 0),
        "parent": parent.decode("latin-1") if parent else None,
        **(parsed.fields or {}),
        "canonical": parsed.signals.canonical,
        "robots": list(parsed.signals.robots),
        "rendered": False,
        "fetched_at": timestamp(),
        "change": "new",
    }
