"""Sends every request of a crawl, and holds the one policy for retries and for redirects."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.fetch.errors import fate_of
from crawlerproj.engine.fetch.session import Session
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.limits import limit_behind
from crawlerproj.engine.notices import announce_wait, logger
from crawlerproj.engine.scrapy.meta import RAW_BYTES, header, location_of, request_for
from crawlerproj.records import Fate, Reason, failed
from crawlerproj.rules import retries
from crawlerproj.urls import host_of

OVERLOADED = (429, 503)
_MOST_LONG_WAITS = 8  # Responses in a row.


class Attempt(NamedTuple):
    """One try at a URL. It has a response, a fate that it ended in, or both."""

    sent_at: float
    response: Response | None
    fate: Fate | None


def is_being_cancelled() -> bool:
    """Whether the present task is. If not, a `CancelledError` is a fault of a project's code."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


class Fetcher:
    def __init__(
        self, send: Callable[[Request], Awaitable[Response]], session: Session, most_retries: int
    ) -> None:
        """`send` takes a request through Scrapy's downloader."""
        self.session = session
        self._send, self._most_retries = send, most_retries

    async def download(self, request: Request) -> Response | Fate:
        """Sends one request. An error becomes a fate, unless it is this machine's fault."""
        try:
            return await self._send(request)
        except (Exception, asyncio.CancelledError) as error:
            if is_being_cancelled():
                raise
            if limit := limit_behind(error):
                raise limit from None
            fate = fate_of(error)
            if fate.reason is Reason.PARSE_ERROR:
                logger.exception("Error while downloading %s", request.url)
            return fate

    async def send_once(self, request: Request) -> Response | Fate:
        """`download`, shielded: Scrapy's own bookkeeping of a request doesn't survive a cancel."""
        return await asyncio.shield(self.download(request))

    async def try_once(self, url: str, most_bytes: int) -> Attempt:
        """Fetches the start of any file. Only a success or a redirect has no fate."""
        sent_at, request = time.monotonic(), request_for(url, {RAW_BYTES: most_bytes})
        answer = await self.send_once(request)
        if isinstance(answer, Fate):
            return Attempt(sent_at, None, answer)
        is_good = 200 <= answer.status < 300 or location_of(answer)
        return Attempt(sent_at, answer, None if is_good else http_error(answer.status))

    async def get(
        self,
        url: str,
        most_bytes: int,
        slot: Callable[[], AbstractAsyncContextManager[None]],
        queue: HostQueue | None = None,
    ) -> Attempt:
        """Fetches the start of any file, with retries. Each try is made within a `slot`."""
        tries = 0
        while True:
            tries += 1
            async with slot():
                attempt = await self.try_once(url, most_bytes)
            if (wait := self.wait_to_retry(attempt, tries, queue)) is None:
                return attempt
            await asyncio.sleep(wait)

    def wait_to_retry(self, attempt: Attempt, tries: int, queue: HostQueue | None) -> float | None:
        """Seconds until the next try, or None for no more. Also adapts the host's throttle."""
        response, fate = attempt.response, attempt.fate
        again = bool(fate and retries.is_transient(fate)) and tries <= self._most_retries
        wait, asked = retries.backoff(tries), 0.0
        if response and (response.status in OVERLOADED or (fate and queue is None)):
            asked = retries.retry_after(header(response, "Retry-After"))
        if queue:
            self._adapt(queue, attempt, asked, wait, again=again)
        if not again or asked > retries.MAX_RETRY_AFTER:
            return None
        if response and queue is None:  # There is no throttle to hold the host's requests back.
            announce_wait(host_of(response.url), asked, "Retry-After")
            return max(wait, asked)
        return wait

    def _adapt(
        self, queue: HostQueue, attempt: Attempt, asked: float, wait: float, *, again: bool
    ) -> None:
        (sent_at, response, _), throttle, now = attempt, queue.throttle, time.monotonic()
        assert throttle
        if response is None:
            return
        if response.status in OVERLOADED:
            rate_limited = response.status == 429
            throttle.overloaded(sent_at, now, rate_limited=rate_limited)
            if asked > retries.MAX_RETRY_AFTER:
                _note_long_wait(queue, asked)
            elif again or rate_limited:
                if now + asked > throttle.ready_at + 1:
                    announce_wait(queue.host, asked, "Retry-After")
                throttle.pause(now + (asked or wait * rate_limited))
        else:
            queue.long_waits = 0
            throttle.answered(response.meta.get("download_latency", now - sent_at))


async def follow_redirects(
    url: str,
    get: Callable[[str], Awaitable[Attempt]],
    most: int,
    may_follow: Callable[[str], Awaitable[bool]] | None = None,
) -> Attempt:
    """Fetches a URL, and up to `most` that it redirects to. The last may be a redirect still."""
    attempt = await get(url)
    for _ in range(most):
        target = attempt.response and location_of(attempt.response)
        if not target or (may_follow and not await may_follow(target)):
            break
        attempt = await get(target)
    return attempt


def http_error(status: int) -> Fate:
    return failed(Reason.HTTP_ERROR, f"status {status}", status)


def _note_long_wait(queue: HostQueue, asked: float) -> None:
    """Gives up a host once all its URLs, and not just one, ask for too long a wait."""
    queue.long_waits += 1
    if queue.long_waits >= _MOST_LONG_WAITS and not queue.closed:
        detail = f"not requested: the host asked for a wait of {asked:,.0f} s"
        queue.closed = failed(Reason.HTTP_ERROR, detail)
        logger.warning("Leaving %s, which asks for a wait of %.0f s.", queue.host, asked)
