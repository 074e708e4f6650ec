"""Page records: made from a response, and read back from the ledger."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from crawlerproj.extract import ExtractOptions, parse_body
from crawlerproj.formats import html_file
from crawlerproj.options import Options
from crawlerproj.records import CacheWrite, Lease, Page
from crawlerproj.rules.cache import change_of
from crawlerproj.store.view import RunView


def extract_options_for(options: Options) -> ExtractOptions:
    return ExtractOptions(
        text="text" in options.formats,
        full=options.content == "full",
        select=options.select,
        extract=options.extract,
        comments=options.comments,
    )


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
    if options.ad_slots:
        record["slots"] = answer.slots
    if "html" in options.formats:
        record["html_file"] = html_file(lease.url)
    return record


class StoredPages:
    """A run's pages, with the fields that `options.formats` asks for though the crawl didn't."""

    def __init__(self, view: RunView, options: Options) -> None:
        self.main_content = options.content == "main" and not options.select
        self._view = view
        self._extraction = extract_options_for(options)
        self._html = "html" in options.formats

    def __len__(self) -> int:
        return self._view.page_count()

    def seeds(self) -> Iterator[str]:
        return self._view.seed_urls(redirected_to=False)

    def records(self) -> Iterator[Page]:
        return (self._record(page, url) for page, url in self._view.page_urls())

    def records_json(self) -> Iterator[bytes]:
        if self._extraction.text or self._html:
            return map(orjson.dumps, self.records())
        return (self._view.record_json(page) for page, _ in self._view.page_urls())

    def sample(self, most: int) -> Iterator[tuple[str, Page]]:
        spread = islice(self._view.page_urls(), 0, None, math.ceil(len(self) / most) or 1)
        return ((url, self._record(page, url)) for page, url in spread)

    def urls(self) -> Iterator[str]:
        return (url for _, url in self._view.page_urls())

    def bodies(self) -> Iterator[tuple[str, bytes]]:
        return ((url, self._view.body(page).data) for page, url in self._view.page_urls())

    def _record(self, page: int, url: str) -> Page:
        record = self._view.record(page)
        if self._extraction.text and "text" not in record:
            rendered = bool(record.get("rendered"))
            fields = parse_body(self._view.body(page), url, self._extraction, rendered).fields
            record["text"] = fields["text"] if fields else ""
        if self._html:
            record.setdefault("html_file", html_file(url))
        return record
