"""Downloads the requests that a project's own code makes, such as a media pipeline's."""

import asyncio
import itertools
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawlerproj.engine.fetch.errors import fate_of
from crawlerproj.engine.fetch.fetcher import Attempt, http_error
from crawlerproj.engine.fetch.robots import Origin
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.results.explain import in_words
from crawlerproj.urls import origin_of, web_url

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_asking_for_robots = ContextVar("asking_for_robots", default=False)


class OwnRequests:
    """Holds each to the address policy, robots.txt and its host's throttle, and retries it."""

    def __init__(self, run: "Run", fetch: Callable[[Request], Awaitable[Response]]) -> None:
        self._run, self._fetch = run, fetch
        self._loading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def is_asking_for_robots(self) -> bool:
        """Whether the present task fetches a robots.txt that one of these requests waits for."""
        return _asking_for_robots.get()

    async def download(self, request: Request) -> Response:
        """Gives the response. Raises `IgnoreRequest` if the crawl's rules refuse the request."""
        run, url = self._run, web_url(request.url)
        if url is None:
            raise IgnoreRequest("not a valid web URL")
        if run.options.cache == "offline":
            raise IgnoreRequest("`cache` is offline")
        if run.hooks.is_nested(request):
            # It would wait for ever for the slot, or the robots.txt, that it is holding up.
            _check(run.origins.get(origin_of(url)), url)
            return await self._fetch(request)
        _check(await self._origin(origin_of(url)), url)
        async with run.auxiliary.ahead_of_pages(url) as queue:
            return await self._with_retries(request, queue)

    async def _origin(self, origin: str) -> Origin:
        token = _asking_for_robots.set(True)
        try:
            async with self._loading[origin]:  # A page's images would each ask for it.
                return await self._run.origins.know(origin)
        finally:
            _asking_for_robots.reset(token)

    async def _with_retries(self, request: Request, queue: HostQueue) -> Response:
        for tries in itertools.count(1):
            answer, attempt = await self._try(request, queue)
            wait = self._run.fetcher.wait_to_retry(attempt, tries, queue)
            if wait is None or request.meta.get("dont_retry"):
                break
            await asyncio.sleep(wait)
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def _try(
        self, request: Request, queue: HostQueue
    ) -> tuple[Response | Exception, Attempt]:
        if self._run.out_of_time or queue.closed:
            raise IgnoreRequest(in_words(queue.closed) if queue.closed else "`max_time` is up")
        async with self._run.auxiliary.slot(queue):
            sent_at = time.monotonic()
            try:
                response = await self._fetch(request)
            except Exception as error:
                return error, Attempt(sent_at, None, fate_of(error))
        response.request = request  # The throttle reads the latency from its `meta`.
        fate = http_error(response.status) if response.status >= 400 else None
        return response, Attempt(sent_at, response, fate)


def _check(origin: Origin | None, url: str) -> None:
    if origin and (refusal := origin.refusal(url)):
        raise IgnoreRequest(in_words(refusal))
