"""The download handler: one deadline, a size limit after inflation, and only pages' bodies."""

import asyncio
import base64
import time
from collections.abc import Awaitable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import aiohttp
import yarl
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from crawlerproj.engine.fetch.connections import Clients
from crawlerproj.engine.fetch.decompress import ACCEPT_ENCODING
from crawlerproj.engine.fetch.errors import Abandoned, NoIssuer, fate_of
from crawlerproj.engine.fetch.handshakes import Handshakes
from crawlerproj.engine.fetch.heads import content_type_of
from crawlerproj.engine.fetch.look_ups import SHORTAGE_PATIENCE, SHORTAGE_PAUSE
from crawlerproj.engine.fetch.wire import until_closed
from crawlerproj.engine.limits import limit_behind, shortage_in, socket_shares
from crawlerproj.engine.scrapy.bodies import is_cut, wanted_body, whole_response
from crawlerproj.engine.scrapy.component import Component
from crawlerproj.engine.scrapy.meta import (
    PAGE_FLAG,
    RAW_BYTES,
    SINK,
    is_projects_own,
    lease_of,
    location_of,
    request_for,
)
from crawlerproj.proxies import is_socks
from crawlerproj.records import Lease
from crawlerproj.rules.addresses import literal_kind
from crawlerproj.urls import Base

if TYPE_CHECKING:
    from crawlerproj.engine.scrapy.own_requests import OwnRequests

_HANDSHAKE_REPAIRS = 2  # Of the ciphers, and of the chain.
_ISSUER_BYTES = 64 * 1024
_ISSUER_HOPS = 4
_LONG_PAUSE = 5.0  # Seconds unread, after which a server may well have hung up.


class _Deadline:
    """A request's `timeout`, which stands still while the request waits for this process."""

    def __init__(self, timeout: asyncio.Timeout) -> None:
        self.paused_for = 0.0
        self._timeout, self._is_cut_short = timeout, False

    def cut_short(self) -> None:
        self._is_cut_short = True
        if not self._timeout.expired():
            self._timeout.reschedule(0)

    def renew(self, seconds: float) -> None:
        if not (self._is_cut_short or self._timeout.expired()):
            self._timeout.reschedule(asyncio.get_running_loop().time() + seconds)

    async def without_counting(self, wait: Awaitable[object]) -> None:
        when, since = self._timeout.when(), time.monotonic()
        assert when is not None
        if not self._is_cut_short:
            self._timeout.reschedule(None)
        await wait
        if not self._is_cut_short:
            seconds = time.monotonic() - since
            self.paused_for += seconds
            self._timeout.reschedule(when + seconds)


class HttpHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._run = Component(crawler).run
        self._options = self._run.options
        self._deadlines: set[_Deadline] = set()
        self._budget = self._run.frontier.byte_budget
        self._answered_at = 0.0
        self._handshakes = Handshakes(
            verify=self._options.verify_tls,
            is_needed_soon=self._run.seeds.urls[0].startswith("https:"),
        )
        self._run.request_switch.when_off(self._abandon)

    @cached_property
    def _clients(self) -> Clients:
        return Clients(self._run.resolver, socket_shares().idle)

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
        return await self._fetch(request, stops_with_crawl=True)

    async def close(self) -> None:
        self._run.resolver.look_ups.cancel()
        if "_clients" in vars(self):
            await self._clients.close()

    def _abandon(self) -> None:
        """A crawl that has stopped doesn't wait for slow servers."""
        for deadline in self._deadlines:
            deadline.cut_short()

    async def _fetch_to_the_end(self, request: Request, *, whole: bool = True) -> Response:
        """Fetches even after the crawl has stopped, since pages may still be in the pipelines."""
        return await self._fetch(request, whole=whole, stops_with_crawl=False)

    async def _fetch(
        self, request: Request, *, stops_with_crawl: bool, whole: bool = False
    ) -> Response:
        """Fetches within `timeout`. A try that this machine has spoiled is made again."""
        started, was_dropped = time.monotonic(), False
        while self._run.request_switch.is_on or not stops_with_crawl:
            deadline = _Deadline(timeout := asyncio.timeout(self._options.timeout))
            try:
                async with timeout:
                    if stops_with_crawl:
                        self._deadlines.add(deadline)
                    return await self._negotiate(request, deadline, whole=whole)
            except Exception as error:
                self._deadlines.discard(deadline)
                if lease := lease_of(request):
                    self._budget.release(lease)
                is_cut_off = isinstance(error, aiohttp.ClientPayloadError)
                if limit := limit_behind(error):
                    stuck_for = time.monotonic() - max(started, self._answered_at)
                    if not shortage_in(error) or self._is_hopeless(stuck_for):
                        self._run.fail(limit)
                        break
                elif is_cut_off and deadline.paused_for >= _LONG_PAUSE and not was_dropped:
                    was_dropped = True
                    continue
                else:
                    raise
            finally:
                self._deadlines.discard(deadline)
            self._clients.close_idle()
            await asyncio.sleep(SHORTAGE_PAUSE)
        raise Abandoned

    def _is_hopeless(self, stuck_for: float) -> bool:
        """Whether a shortage has outlasted any request that could have given back its socket."""
        return stuck_for > SHORTAGE_PATIENCE and not self._clients.has_busy_sockets

    async def _negotiate(self, request: Request, deadline: _Deadline, *, whole: bool) -> Response:
        """One exchange, begun again after a failed handshake that can be put right."""
        for _ in range(_HANDSHAKE_REPAIRS):
            try:
                return await self._exchange(request, deadline, whole=whole)
            except aiohttp.ClientSSLError as error:
                server = yarl.URL(request.url, encoded=True).raw_authority
                download = partial(self._download_issuer, request, deadline)
                if not await self._handshakes.adapt(server, error, download):
                    raise
        return await self._exchange(request, deadline, whole=whole)

    async def _download_issuer(self, page: Request, deadline: _Deadline, url: str) -> bytes:
        """Fetches a certificate by the page's proxy or its own, with no cookies or credentials."""
        names = ("User-Agent", "Proxy-Authorization")
        headers = {name: page.headers[name] for name in names if name in page.headers}
        target = Base(url).resolve(url)
        try:
            async with asyncio.timeout(self._options.timeout / 3):
                for _ in range(_ISSUER_HOPS):
                    if not target:
                        break
                    proxy = page.meta.get("proxy")
                    if not proxy and self.crawler.settings.getbool("HTTPPROXY_ENABLED"):
                        proxy = self._run.fetcher.session.proxies.for_url(target)
                    meta = {RAW_BYTES: _ISSUER_BYTES, "proxy": proxy}
                    request = request_for(target, meta, headers=headers)
                    response = await self._exchange(request, deadline, whole=False)
                    if response.status == 200:
                        return response.body[:_ISSUER_BYTES]
                    if not (target := location_of(response)):
                        raise NoIssuer(f"HTTP {response.status}")
        except NoIssuer:
            raise
        except Exception as error:
            if limit_behind(error):
                raise
            fate = fate_of(error)
            raise NoIssuer(fate.detail or fate.reason) from error
        raise NoIssuer("its address leads nowhere")

    async def _exchange(
        self, request: Request, deadline: _Deadline, *, whole: bool, cut_at: int | None = None
    ) -> Response:
        """Asks once, or twice if the body was `cut_at` a `Content-Length` that is too small."""
        url = yarl.URL(request.url, encoded=True)
        headers = {
            name.decode(): values[-1].decode(errors="surrogateescape")
            for name, values in request.headers.items()
        }
        proxy = self._proxy(request, headers.pop("Proxy-Authorization", None))
        headers.setdefault("Accept-Encoding", ACCEPT_ENCODING)
        hostname = url.raw_host or ""
        for name in (hostname, proxy.raw_host) if proxy else (hostname,):
            if name and not self._run.resolver.knows(name):
                await deadline.without_counting(self._run.resolver.look_ups.addresses(name))
        # In these two cases the client doesn't ask the resolver.
        if proxy or literal_kind(hostname):
            await self._run.resolver.check(hostname)
        uses_tls = url.scheme == "https" or (proxy is not None and proxy.scheme == "https")
        tls = self._handshakes.context_for(url.raw_authority) if uses_tls else True
        started = time.monotonic()
        socks = str(proxy) if proxy and is_socks(proxy.scheme) else None
        async with self._clients.through(socks).request(
            request.method,
            url,
            data=request.body or None,
            headers=headers,
            proxy=None if socks else proxy,
            ssl=tls,
            allow_redirects=False,
            middlewares=None if cut_at is None else [until_closed],
        ) as reply:
            self._answered_at = time.monotonic()
            request.meta["download_latency"] = self._answered_at - started
            if whole:
                return await whole_response(request, reply, self._options)
            if sink := request.meta.get(SINK):
                await sink(reply, partial(deadline.renew, self._options.timeout))
                return Response(request.url, status=reply.status, headers=reply.raw_headers)
            lease = lease_of(request)
            reserve = partial(self._reserve, lease, deadline) if lease else None
            content_types = reply.headers.getall("Content-Type", [""])
            content_type, raw = content_type_of(content_types), request.meta.get(RAW_BYTES)
            body, has_page = await wanted_body(reply, content_type, raw, reserve, self._options)
        if cut_at is not None and (has_page or raw) and len(body) < cut_at:
            raise aiohttp.ClientPayloadError("the body broke off")
        if (has_page or raw) and request.method == "GET" and is_cut(reply, body):
            return await self._exchange(request, deadline, whole=False, cut_at=len(body))
        if lease:
            self._settle_memory(lease, len(body) if has_page else None)
        response = (HtmlResponse if has_page else Response)(
            request.url,
            status=reply.status,
            headers=reply.raw_headers,
            body=body,
            flags=[PAGE_FLAG] if has_page else None,
        )
        if content_type != content_types[-1]:
            response.headers["Content-Type"] = content_type.encode(errors="surrogateescape")
        return response

    def _settle_memory(self, lease: Lease, page_bytes: int | None) -> None:
        if page_bytes is None:
            self._budget.release(lease)
        else:
            self._budget.hold(lease, page_bytes)

    async def _reserve(self, lease: Lease, deadline: _Deadline, read: int, wanted: int) -> None:
        if not self._budget.try_reserve(lease, wanted):
            self._budget.hold(lease, read)
            await deadline.without_counting(self._budget.reserve(lease, wanted))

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
