"""What a sitemap's bytes list, within the protocol's limits."""

import codecs
import io
import re
from collections.abc import Iterator

from crawlerproj.engine.fetch.decompress import BrokenBody, Inflater
from crawlerproj.engine.scrapy.compat import Sitemap
from crawlerproj.urls import Base, web_url

MAX_URLS = 50_000
MAX_BYTES = 50 * 2**20
_MAX_URL_LENGTH = 2048
_GZIP = b"\x1f\x8b"
_PIECE = 4096
_INDEX, _URL_SET = "sitemapindex", "urlset"
# The parser would drop such an ampersand with the name after it, and give another URL.
_CDATA_OR_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^<]*)|&(?!(?:amp|apos|quot|[gl]t|#\w+);)")


class SitemapFile:
    """XML or text, gzipped or not. What it says of itself is final once `urls` has run out."""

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
            return self._xml.type in (_INDEX, _URL_SET)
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
            yield from (entry["loc"] for entry in self._xml)
        except (SyntaxError, UnicodeError):
            self.damaged = True
        # The parser recovers from errors in silence.
        if self._xml.xmliter.error_log.filter_from_fatals() and not self.cut:
            self.damaged = True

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


def _parse(data: bytes) -> Sitemap | None:
    try:
        return Sitemap(_CDATA_OR_BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", data))
    except (SyntaxError, StopIteration, UnicodeError):  # It has no element at all.
        return None
