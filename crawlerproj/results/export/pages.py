"""Page records: made from a response, and read back from the ledger."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import orjson

from crawlerproj.document_types import HTML
from crawlerproj.errors import DamagedRecord
from crawlerproj.extract import (
    ExtractOptions,
    UnreadableDocument,
    heading_anchors,
    is_page,
    parse_body,
)
from crawlerproj.formats import html_file, md_file
from crawlerproj.formats.base import Anchors, LinkRow
from crawlerproj.options import Options
from crawlerproj.records import Body, CacheWrite, Lease, Outcome, Page
from crawlerproj.results.links import Links
from crawlerproj.results.saved_files import file_of
from crawlerproj.rules.cache import change_of
from crawlerproj.store.view import RunView
from crawlerproj.urls import PageKeys, web_url

_REMEMBERED = 20_000  # URLs. Most links are to the same few pages.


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
    if "md" in options.formats:
        record["md_file"] = md_file(lease.url)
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
        self._html, self._md = "html" in options.formats, "md" in options.formats
        self.run, self.chunk_size = view.run, options.chunk_size
        self.beside_saved_files = True  # Whether the formats go to the folder that has those.
        self._links = links_of(view, options)
        self._local_files = lru_cache(_REMEMBERED)(self._find_local_file)

    def __len__(self) -> int:
        return self._view.page_count() - len(self._left_out)

    def seeds(self) -> Iterator[str]:
        return self._view.seed_urls(redirected_to=False)

    def records(self) -> Iterator[Page]:
        return (self._record(page, url) for page, url in self._page_urls())

    def records_json(self) -> Iterator[bytes]:
        if self._extraction.text or self._html or self._md:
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
        return self._links.rows()

    def anchors(self) -> Iterator[Anchors]:
        for page, url in self._page_urls():
            body = self._body(page, url)
            yield heading_anchors(body) if body and is_page(body.content_type, body.data) else ()

    def local_file(self, url: str) -> str | None:
        return self._local_files(url)

    def _find_local_file(self, url: str) -> str | None:
        if (page := web_url(url)) is None:
            return None
        url = page + "".join(url.partition("#")[1:])
        entry = self._view.find(self._links.key_of(url))
        entry = entry and self._links.end_of(entry)
        if entry and entry.fate.outcome is Outcome.DUPLICATE:
            entry = self._view.find(self._links.key_of(entry.fate.detail))
        if entry and entry.fate.outcome is Outcome.COLLECTED and entry.id not in self._left_out:
            return md_file(entry.url)
        return file_of(self._view, self._links, url) if self.beside_saved_files else None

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
        if self._md:
            record.setdefault("md_file", md_file(url))
        return record
