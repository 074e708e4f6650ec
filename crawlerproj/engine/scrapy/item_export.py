"""Writes the items of a spider that has no ledger in our formats."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import orjson
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy.component import options_in_settings
from crawlerproj.engine.scrapy.items import item_json
from crawlerproj.engine.scrapy.meta import header
from crawlerproj.extract import heading_anchors, is_page, parse_body
from crawlerproj.formats import Format, html_file, md_file, with_companions
from crawlerproj.formats.base import Anchors, LinkRow
from crawlerproj.options import Options
from crawlerproj.records import Body, Page
from crawlerproj.results.export.files import remove_gone, write_formats
from crawlerproj.results.export.pages import extract_options_for
from crawlerproj.store.codec import Packer
from crawlerproj.store.folder import Folder
from crawlerproj.urls import natural_key, origin_of, web_url

_exports: "WeakKeyDictionary[Crawler, ItemExport]" = WeakKeyDictionary()


class ItemExport:
    """Keeps the items that have passed all pipelines, and writes them when the spider closes."""

    def __init__(self, crawler: Crawler) -> None:
        self.formats: list[Format] = []
        self._options = options_in_settings(crawler)
        path = self._options.out or Path("crawls", crawler.spidercls.name)
        # Its ledger records only which files are ours, so that nobody else's is overwritten.
        self._folder = Folder(path, lock=True, create=True, fresh=self._options.fresh)
        self._items = _Items(self._options)
        crawler.signals.connect(self._keep, signals.item_scraped)
        crawler.signals.connect(self._write, signals.spider_closed)

    @classmethod
    def of(cls, crawler: Crawler, form: Format) -> "ItemExport":
        """The export that a crawler's format pipelines share. Raises if it can't write `form`."""
        options = options_in_settings(crawler)
        if "formats" in options.model_fields_set and form.name not in options.formats:
            raise NotConfigured(f"`formats` in CRAWLERPROJ_OPTIONS leaves out {form.name}")
        if crawler not in _exports:
            _exports[crawler] = cls(crawler)
        _exports[crawler]._folder.check_free([form.path])
        return _exports[crawler]

    def _keep(self, item: Any, response: object) -> None:
        if item is not None:
            self._items.add(item, response if isinstance(response, Response) else None)

    def _write(self) -> None:
        self.formats[:] = with_companions(self.formats, dict(self._options))
        with self._folder as folder, self._items.file:
            self._items.finish(needs_text=any(form.name == "text" for form in self.formats))
            write_formats(folder, self._items, self.formats)
            remove_gone(folder, self._items, self.formats)
        names = ", ".join(form.path for form in self.formats)
        logger.info("Wrote %d items to %s: %s", len(self._items), folder.path, names)


class _Entry(NamedTuple):
    url: str  # The item's own, or else its response's, or else empty.
    offset: int
    record_size: int
    body_size: int  # 0 unless the item came from the page at `url`.
    content_type: str


class _Items:
    """A spider's items as the formats read them. They wait in a temporary file."""

    def __init__(self, options: Options) -> None:
        self.main_content = options.content == "main" and not options.select
        self.chunk_size = options.chunk_size
        self._urls: set[str] = set()
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        self._extraction = extract_options_for(options.model_copy(update={"formats": ["text"]}))
        self._entries: list[_Entry] = []
        self._packer, self._needs_text = Packer(), False

    def add(self, item: Any, response: Response | None) -> None:
        record = item_json(item)
        source = web_url(response.url) if response else None
        url = web_url(str(orjson.loads(record).get("url"))) or source or ""
        body, content_type = b"", header(response, "Content-Type") if response else ""
        if response and url == source and is_page(content_type, response.body):
            body = self._packer.pack(response.body)
        self._entries.append(_Entry(url, self.file.tell(), len(record), len(body), content_type))
        self._urls.add(url)
        self.file.write(record + body)

    def finish(self, *, needs_text: bool) -> None:
        self._needs_text = needs_text
        self._entries.sort(key=lambda entry: entry.url and natural_key(entry.url))

    def __len__(self) -> int:
        return len(self._entries)

    def seeds(self) -> Iterator[str]:
        return iter(dict.fromkeys(origin_of(url) + "/" for url in self.urls() if url))

    def records(self) -> Iterator[Page]:
        return map(self._record, self._entries)

    def records_json(self) -> Iterator[bytes]:
        return map(orjson.dumps, self.records())

    def sample(self, most: int) -> Iterator[tuple[str, Page]]:
        spread = self._entries[:: math.ceil(len(self) / most) or 1]
        return ((entry.url, self._record(entry)) for entry in spread if entry.url)

    def urls(self) -> Iterator[str]:
        return (entry.url for entry in self._entries)

    def body_files(self) -> Iterator[str]:
        return map(html_file, self.urls())

    def bodies(self) -> Iterator[tuple[str, bytes]]:
        pages = {entry.url: entry for entry in self._entries if entry.body_size}
        return ((html_file(url), self._body(entry).data) for url, entry in pages.items())

    def links(self) -> Iterator[LinkRow]:
        """The links of records that `read` made. Another spider's requests have no known fate."""
        for url, record in zip(self.urls(), self.records(), strict=True):
            if "content_hash" in record:
                yield from (LinkRow(url, it["url"], it["text"]) for it in record.get("links", ()))

    def anchors(self) -> Iterator[Anchors]:
        return (heading_anchors(self._body(it)) if it.body_size else () for it in self._entries)

    def local_file(self, url: str) -> str | None:
        return md_file(url) if url in self._urls else None

    def _record(self, entry: _Entry) -> Page:
        self.file.seek(entry.offset)
        record: Page = orjson.loads(self.file.read(entry.record_size))
        if self._needs_text and entry.body_size and "content_hash" in record:
            fields = parse_body(self._body(entry), entry.url, self._extraction).fields
            record.setdefault("text", fields["text"] if fields else "")
        return record

    def _body(self, entry: _Entry) -> Body:
        self.file.seek(entry.offset + entry.record_size)
        return Body(self._packer.unpack(self.file.read(entry.body_size)), entry.content_type)
