"""Page records: made from a response, and read back from the ledger."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from crawlerproj.document_types import HTML
from crawlerproj.errors import DamagedRecord
from crawlerproj.extract import ExtractOptions, UnreadableDocument, parse_body
from crawlerproj.formats import html_file
from crawlerproj.formats.base import LinkRow
from crawlerproj.options import Options
from crawlerproj.records import Body, CacheWrite, Lease, Page
from crawlerproj.results.links import Links
from crawlerproj.rules.cache import change_of
from crawlerproj.store.view import RunView
from crawlerproj.urls import PageKeys


def extract_options_for(options: Options) -> ExtractOptions:
    return ExtractOptions(
        text="text" in options.formats,
        full=options.content == "full",
        select=options.select,
        extract=options.extract,
        comments=options.comments,
        rows=options.rows,
        data=options.data_kinds,
        only=options.only,
    )


def links_of(view: RunView, options: Options) -> Links:
    return Links(view, PageKeys(options.ignore_params), extract_options_for(options))


def new_record(
    lease: Lease,
    status: int,
    fields: dict[str, Any],
    answer: CacheWrite,
    options: Options,
) -> Page:
    record = {
        "url": lease.url,
        "requested_url": lease.requested_url or lease.url,
        "status": status,
        "depth": lease.depth,
        "parent": lease.parent,
        **fields,
        "rendered": answer.slots is not None,
        "fetched_at": answer.fetched_at,
        "change": change_of(lease, fields["content_hash"]),
    }
    if options.documents:
        record.setdefault("media_type", HTML)
    if options.ad_slots:
        record["slots"] = answer.slots
    if "html" in options.formats:
        record["html_file"] = html_file(lease.url, fields.get("media_type"))
    return record


class StoredPages:
    """A run's pages, with the fields that `options.formats` asks for though the crawl didn't.

    A damaged record or body raises `DamagedRecord`, or with `salvage` is left out, and its URL is
    added to `damaged`.
    """

    def __init__(self, view: RunView, options: Options, *, salvage: bool = False) -> None:
        self._salvage = salvage
        self._left_out = view.damaged_pages() if salvage else {}
        self.damaged = set(self._left_out.values())
        self.main_content = options.content == "main" and not options.select
        self._view, self._options = view, options
        self._extraction = extract_options_for(options)
        self._html = "html" in options.formats

    def __len__(self) -> int:
        return self._view.page_count() - len(self._left_out)

    def seeds(self) -> Iterator[str]:
        return self._view.seed_urls(redirected_to=False)

    def records(self) -> Iterator[Page]:
        return (self._record(page, url) for page, url in self._page_urls())

    def records_json(self) -> Iterator[bytes]:
        if self._extraction.text or self._html:
            return map(orjson.dumps, self.records())
        return (self._view.record_json(page) for page, _ in self._page_urls())

    def sample(self, most: int) -> Iterator[tuple[str, Page]]:
        spread = islice(self._page_urls(), 0, None, math.ceil(len(self) / most) or 1)
        return ((url, self._record(page, url)) for page, url in spread)

    def urls(self) -> Iterator[str]:
        return (url for _, url in self._page_urls())

    def body_files(self) -> Iterator[str]:
        return (self._body_file(page, url) for page, url in self._page_urls())

    def bodies(self) -> Iterator[tuple[str, bytes]]:
        for page, url in self._page_urls():
            if body := self._body(page, url):
                yield self._body_file(page, url), body.data

    def links(self) -> Iterator[LinkRow]:
        return links_of(self._view, self._options).rows()

    def _page_urls(self) -> Iterator[tuple[int, str]]:
        return (row for row in self._view.page_urls() if row[0] not in self._left_out)

    def _body_file(self, page: int, url: str) -> str:
        original = self._view.original(page) if self._options.documents else {}
        return html_file(url, original.get("media_type"))

    def _body(self, page: int, url: str) -> Body | None:
        try:
            return self._view.body(page)
        except DamagedRecord:
            if not self._salvage:
                raise
            self.damaged.add(url)
            return None

    def _record(self, page: int, url: str) -> Page:
        record = self._view.record(page)
        if self._extraction.text and "text" not in record:
            body, rendered = self._body(page, url), bool(record.get("rendered"))
            try:
                fields = parse_body(body, url, self._extraction, rendered).fields if body else None
            except UnreadableDocument:  # As without the extra. Its Markdown has the same words.
                fields = {"text": record.get("markdown", "")}
            record["text"] = fields["text"] if fields else ""
        if self._html:
            record.setdefault("html_file", self._body_file(page, url))
        return record
