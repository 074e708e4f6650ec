"""What a response's status means for its URL and for its host's pace."""

import time

from scrapy.http import Response

from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.notices import announce_wait, logger
from crawlerproj.engine.run import Run
from crawlerproj.engine.scrapy.meta import (
    CHALLENGE_STATUSES,
    PAGE_FLAG,
    REDIRECT_STATUSES,
    STORED_FLAG,
    header,
    location_of,
)
from crawlerproj.extract import challenge_by_headers, challenge_in, is_page
from crawlerproj.records import (
    NO_WEB_TARGET,
    Fate,
    Lease,
    Outcome,
    Reason,
    failed,
    printable,
    skipped,
)
from crawlerproj.rules import cache, media, retries

_OVERLOADED = (429, 503)
_TURNED_AWAY = 8  # Answers in a row.


def fate_by_status(lease: Lease, response: Response) -> Fate | None:
    """None for a page, whose fate is still open."""
    if STORED_FLAG in response.flags:
        if lease.stored is None or not lease.stored.earlier:
            return cache.NOT_STORED
        return lease.stored.fate if lease.stored.body is None else None
    status = response.status
    if target := location_of(response):
        return Fate(Outcome.REDIRECTED, None, target, status)
    if status in REDIRECT_STATUSES and header(response, "Location"):
        return NO_WEB_TARGET._replace(status=status)
    if status != 200 and (challenge := _challenge(response)):
        return failed(Reason.BLOCKED, challenge, status)
    if not 200 <= status < 300:
        return failed(Reason.HTTP_ERROR, f"status {status}", status)
    content_type = header(response, "Content-Type")
    # The second test is for a response that some downloader middleware made.
    if PAGE_FLAG in response.flags or (response.body and is_page(content_type, response.body)):
        return None
    return skipped(Reason.NOT_HTML, printable(media.media_type(content_type)), status)


def _challenge(response: Response) -> str | None:
    names = (name.decode("latin-1").lower() for name in response.headers)
    found = challenge_by_headers({name: header(response, name) for name in names})
    if found or response.status not in CHALLENGE_STATUSES or not response.body:
        return found
    return challenge_in(response.body, media.charset(header(response, "Content-Type")))


def try_again(run: Run, lease: Lease, fate: Fate | None, response: Response | None) -> bool:
    """Frees the request's slot, adapts the host's pace, and books a retry if one is due."""
    frontier, now = run.frontier, time.monotonic()
    frontier.returned(lease)
    if cache.needs_no_request(lease, run.options.cache):
        return False
    queue = frontier.queues[lease.host]
    assert queue.throttle
    again = bool(fate and retries.is_transient(fate)) and lease.tries <= run.options.retries
    wait = retries.backoff(lease.tries)
    if response is None:
        if fate and fate.reason is Reason.CONNECTION and run.options.retries:
            queue.throttle.unreached(lease.sent_at, now)
    elif response.status in _OVERLOADED:
        rate_limited = response.status == 429
        queue.throttle.overloaded(lease.sent_at, now, rate_limited=rate_limited)
        asked = retries.retry_after(header(response, "Retry-After"))
        if asked > retries.MAX_RETRY_AFTER:
            _turned_away(queue, asked)
            return fall_back(run, lease, fate)
        if again or rate_limited:
            if now + asked > queue.throttle.ready_at + 1:
                announce_wait(lease.host, asked, "Retry-After")
            queue.throttle.pause(now + (asked or wait * rate_limited))
    else:
        queue.turned_away = 0
        queue.throttle.answered(response.meta.get("download_latency", now - lease.sent_at))
    if again:
        frontier.retry(lease, wait)
    return again or fall_back(run, lease, fate)


def fall_back(run: Run, lease: Lease, fate: Fate | None) -> bool:
    """Sends a failed lease round once more, for the cache to answer, if that has its page."""
    if fate and cache.falls_back(lease, fate, run.options.cache):
        lease.stale = fate
        run.frontier.retry(lease, 0)
    return lease.stale is not None


def _turned_away(queue: HostQueue, asked: float) -> None:
    """One URL may ask for a wait that is too long. When all do, the host is left alone."""
    queue.turned_away += 1
    if queue.turned_away >= _TURNED_AWAY and not queue.closed:
        detail = f"not requested: the host asked for a wait of {asked:,.0f} s"
        queue.closed = failed(Reason.HTTP_ERROR, detail)
        logger.warning("Leaving %s, which asks for a wait of %.0f s.", queue.host, asked)
