"""What the bytes of a sitemap or a feed list, within the protocol's limits."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import Any

from crawlerproj.engine.fetch.decompress import BrokenBody, Inflater
from crawlerproj.engine.scrapy.compat import Sitemap
from crawlerproj.urls import Base, web_url

MAX_URLS = 50_000
MAX_BYTES = 50 * 2**20
_MAX_URL_LENGTH = 2048
_GZIP = b"\x1f\x8b"
_PIECE = 4096
_INDEX, _URL_SET = "sitemapindex", "urlset"
_FEEDS = ("rss", "RDF", "feed")  # The roots of RSS 2, RSS 1 and Atom.
# The parser would drop such an ampersand with the name after it, and give another URL.
_CDATA_OR_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^<]*)|&(?!(?:amp|apos|quot|[gl]t|#\w+);)")


class SitemapFile:
    """XML, RSS, Atom or text, gzipped or not. Its flaws are all known once `urls` has run out."""

    def __init__(self, body: bytes, url: str) -> None:
        self.cut = ""  # The limit that it went past.
        self.damaged = False
        self.invalid = 0  # Entries that are no web URL.
        self._base = Base(url)
        self._data = self._whole_entries(self._inflated(body) if body[:2] == _GZIP else body)
        self._xml = _parse(self._data) if self._data.startswith(b"<") else None

    @property
    def is_index(self) -> bool:
        return self._xml is not None and self._xml.type == _INDEX

    @property
    def is_sitemap(self) -> bool:
        if self._xml:
            return self._xml.type in (_INDEX, _URL_SET, *_FEEDS)
        return self._data[:8].lower().startswith((b"http://", b"https://"))

    def urls(self) -> Iterator[str]:
        resolve = self._base.resolve if self._xml else web_url
        for number, text in enumerate(self._entries()):
            if number == MAX_URLS:
                self.cut = f"{MAX_URLS:,} URLs"
                return
            if 0 < len(text) <= _MAX_URL_LENGTH and (url := resolve(text)):
                yield url
            else:
                self.invalid += 1

    def _entries(self) -> Iterator[str]:
        if self._xml is None:
            lines = io.TextIOWrapper(io.BytesIO(self._data), "utf-8", "replace")
            yield from filter(None, map(str.strip, lines))
            return
        try:
            if self._xml.type in _FEEDS:
                yield from self._feed_entries(self._xml)
            else:
                yield from (entry["loc"] for entry in self._xml)
        except (SyntaxError, UnicodeError):
            self.damaged = True
        # The parser recovers from errors in silence.
        if self._xml.xmliter.error_log.filter_from_fatals() and not self.cut:
            self.damaged = True

    def _feed_entries(self, feed: Sitemap) -> Iterator[str]:
        for event, element in feed.xmliter:
            if event == "end" and _name_of(element) in ("item", "entry"):
                yield from list(self._links_of(element)) or _permalinks_of(element)
                element.clear()

    def _links_of(self, entry: Any) -> Iterator[str]:
        """The pages that an entry stands for, and not its comments, enclosures or the like."""
        for link in (child for child in entry if _name_of(child) == "link"):
            is_alternate = link.get("rel", "alternate").rpartition("/")[2] == "alternate"
            if is_alternate and "html" in link.get("type", "html"):
                href = (link.get("href") or link.text or "").strip()
                if href and link.base and (base := self._base.resolve(link.base)):  # `xml:base`
                    yield Base(base).resolve(href) or href
                elif href:
                    yield href

    def _inflated(self, body: bytes) -> bytes:
        inflater, inflated = Inflater("gzip", MAX_BYTES), io.BytesIO()
        try:
            # In pieces, to keep what comes before any damage.
            for at in range(0, len(body), _PIECE):
                inflated.write(inflater.feed(body[at : at + _PIECE]))
            inflater.finish()
        except BrokenBody:
            self.damaged = inflated.tell() <= MAX_BYTES
        return inflated.getvalue()

    def _whole_entries(self, data: bytes) -> bytes:
        """Half a URL would pass for a whole one."""
        if len(data) > MAX_BYTES:
            self.cut = f"{MAX_BYTES // 2**20} MB"
        data = data[:MAX_BYTES].removeprefix(codecs.BOM_UTF8).lstrip()
        if not data.startswith(b"<"):
            return data[: data.rfind(b"\n") + 1] if self.cut or self.damaged else data
        return data[: data.rfind(b">") + 1]


def _permalinks_of(item: Any) -> list[str]:
    """An RSS item's `guid` is its address, unless it says otherwise."""
    guids = (it for it in item.iterfind("guid") if it.get("isPermaLink", "").lower() != "false")
    return [url for guid in guids if (url := web_url((guid.text or "").strip()))]


def _name_of(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _parse(data: bytes) -> Sitemap | None:
    try:
        return Sitemap(_CDATA_OR_BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", data))
    except (SyntaxError, StopIteration, UnicodeError):  # It has no element at all.
        return None
