"""The download handler: one deadline, a size limit after inflation, and only pages' bodies."""

import asyncio
import base64
import contextlib
import sys
import time
from functools import cached_property
from typing import TYPE_CHECKING

import aiohttp
import yarl
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response

from crawlerproj.engine.fetch.decompress import ACCEPT_ENCODING, BrokenBody, Inflater
from crawlerproj.engine.fetch.errors import Abandoned, TooLarge
from crawlerproj.engine.scrapy import compat
from crawlerproj.engine.scrapy.component import Component
from crawlerproj.engine.scrapy.meta import CHALLENGE_STATUSES, PAGE_FLAG, RAW_BYTES, is_projects_own
from crawlerproj.extract import SNIFFED_BYTES, is_page, may_be_page
from crawlerproj.rules.addresses import literal_kind

if TYPE_CHECKING:
    from crawlerproj.engine.scrapy.own_requests import OwnRequests

_ERROR_PAGE_BYTES = 512 * 1024
_NO_CONTENT = (204, 205)
_HEADER_BYTES = 64 * 1024  # Content security policies outgrow the client's default of 8 KiB.
_SOCKETS = 10_240  # The most that macOS grants. Its default is 256, and Linux's 1,024.


class HttpHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._run = Component(crawler).run
        self._options = self._run.options
        self._deadlines: set[asyncio.Timeout] = set()
        self._run.frontier.on_stop(self._abandon)

    @cached_property
    def _client(self) -> aiohttp.ClientSession:
        _allow_many_sockets()
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0,
                resolver=self._run.resolver,
                ttl_dns_cache=300,
                keepalive_timeout=5,
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(total=None),
            max_line_size=_HEADER_BYTES,
            max_field_size=_HEADER_BYTES,
            max_headers=512,
        )

    @cached_property
    def _own_requests(self) -> "OwnRequests":
        from crawlerproj.engine.scrapy.own_requests import OwnRequests

        return OwnRequests(self._run, self._fetch_to_the_end)

    async def download_request(self, request: Request) -> Response:
        if self._run.hooks.expects_own_requests:
            if is_projects_own(request):
                return await self._own_requests.download(request)
            if self._own_requests.is_asking_for_robots():
                return await self._fetch_to_the_end(request, whole=False)
        if self._run.frontier.stopped:
            raise Abandoned
        async with asyncio.timeout(self._options.timeout) as deadline:
            self._deadlines.add(deadline)
            try:
                return await self._fetch(request)
            finally:
                self._deadlines.remove(deadline)

    async def close(self) -> None:
        if "_client" in vars(self):
            await self._client.close()

    def _abandon(self) -> None:
        """A crawl that has stopped doesn't wait for slow servers."""
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)

    async def _fetch_to_the_end(self, request: Request, *, whole: bool = True) -> Response:
        """Fetches even after the crawl has stopped, since pages may still be in the pipelines."""
        async with asyncio.timeout(self._options.timeout):
            return await self._fetch(request, whole=whole)

    async def _fetch(self, request: Request, *, whole: bool = False) -> Response:
        url = yarl.URL(request.url, encoded=True)
        headers = {name.decode(): values[-1].decode() for name, values in request.headers.items()}
        proxy = self._proxy(request, headers.pop("Proxy-Authorization", None))
        headers.setdefault("Accept-Encoding", ACCEPT_ENCODING)
        hostname = url.raw_host or ""
        # In these two cases the client doesn't ask the resolver.
        if proxy or literal_kind(hostname):
            await self._run.resolver.check(hostname)
        started = time.monotonic()
        async with self._client.request(
            request.method,
            url,
            data=request.body or None,
            headers=headers,
            proxy=proxy,
            ssl=self._options.verify_tls,
            allow_redirects=False,
        ) as reply:
            request.meta["download_latency"] = time.monotonic() - started
            if whole:
                return await self._whole_response(request, reply)
            body, has_page = await self._read(reply, request.meta.get(RAW_BYTES))
        return (HtmlResponse if has_page else Response)(
            request.url,
            status=reply.status,
            headers=reply.raw_headers,
            body=body,
            flags=[PAGE_FLAG] if has_page else None,
        )

    async def _whole_response(self, request: Request, reply: aiohttp.ClientResponse) -> Response:
        """A response of any type and status, with all of its body."""
        body, most, headers = b"", self._options.max_bytes, Headers()
        for name, value in reply.raw_headers:
            headers.appendlist(name, value)
        if request.method != "HEAD" and reply.status not in (*_NO_CONTENT, 304):
            body = await _Body(reply, most).read_past(most)
            headers.pop("Content-Encoding", None)  # The body is inflated already.
        if len(body) > most:
            raise TooLarge(most)
        kind = compat.response_class(request.url, headers, body)
        return kind(request.url, status=reply.status, headers=headers, body=body)

    def _proxy(self, request: Request, authorization: str | None) -> yarl.URL | None:
        if not request.meta.get("proxy"):
            return None
        proxy = yarl.URL(request.meta["proxy"])
        self._run.resolver.proxies.add((proxy.raw_host or "", proxy.port or 0))
        if not authorization:
            return proxy
        login = base64.b64decode(authorization.split()[-1]).decode("latin-1")
        user, _, password = login.partition(":")
        return proxy.with_user(user).with_password(password)

    async def _read(self, reply: aiohttp.ClientResponse, raw: int | None) -> tuple[bytes, bool]:
        """The part of the body that is wanted, and whether that is a whole page."""
        content_type, most = reply.headers.get("Content-Type", ""), self._options.max_bytes
        if reply.status in CHALLENGE_STATUSES and not raw and may_be_page(content_type):
            with contextlib.suppress(BrokenBody, aiohttp.ClientPayloadError):
                return await _Body(reply, _ERROR_PAGE_BYTES).read_past(_ERROR_PAGE_BYTES), False
        if not 200 <= reply.status < 300:
            return b"", False
        if raw:
            return await _Body(reply, raw).read_past(raw), False
        if reply.status in _NO_CONTENT or not may_be_page(content_type):
            return b"", False
        body = _Body(reply, max(most, SNIFFED_BYTES))
        if not is_page(content_type, await body.read_past(SNIFFED_BYTES)):
            return b"", False
        if "Content-Encoding" not in reply.headers and (reply.content_length or 0) > most:
            raise TooLarge(most)
        whole = await body.read_past(most)
        if len(whole) > most:
            raise TooLarge(most)
        return whole, True


def _allow_many_sockets() -> None:
    """A crawl of many hosts has a connection to each that it has asked in the last seconds."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _SOCKETS if hard == resource.RLIM_INFINITY else min(_SOCKETS, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


class _Body:
    def __init__(self, reply: aiohttp.ClientResponse, limit: int) -> None:
        self._stream = reply.content
        self._inflater = Inflater(",".join(reply.headers.getall("Content-Encoding", ())), limit)
        self._chunks: list[bytes] = []
        self._size = 0

    async def read_past(self, size: int) -> bytes:
        """All that has been read, once that is the whole body or more than `size` bytes."""
        while self._size <= size:
            chunk = await self._stream.readany()
            if not chunk:
                self._inflater.finish()
                break
            self._chunks.append(self._inflater.feed(chunk))
            self._size += len(self._chunks[-1])
        return b"".join(self._chunks)
