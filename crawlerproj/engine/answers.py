"""What a response's status means for its URL and for its host's pace."""

import time

from scrapy.http import Response

from crawlerproj.engine.notices import announce_wait
from crawlerproj.engine.run import Run
from crawlerproj.engine.wire import PAGE_FLAG, REDIRECT_STATUSES, header, location_of
from crawlerproj.records import Fate, Lease, Outcome, Reason, failed, printable, skipped
from crawlerproj.rules import media, retries

_OVERLOADED = (429, 503)


def fate_by_status(response: Response) -> Fate | None:
    """None for a page, whose fate is still open."""
    status = response.status
    if target := location_of(response):
        return Fate(Outcome.REDIRECTED, None, target, status)
    if status in REDIRECT_STATUSES and header(response, "Location"):
        return skipped(Reason.NOT_HTML, "redirects to no web address", status)
    if not 200 <= status < 300:
        return failed(Reason.HTTP_ERROR, f"status {status}", status)
    content_type = header(response, "Content-Type")
    # The second test is for a response that some downloader middleware made.
    if PAGE_FLAG in response.flags or (
        response.body and media.is_page(content_type, response.body)
    ):
        return None
    return skipped(Reason.NOT_HTML, printable(media.media_type(content_type)), status)


def try_again(run: Run, lease: Lease, fate: Fate | None, response: Response | None) -> bool:
    """Frees the request's slot, adapts the host's pace, and books a retry if one is due."""
    frontier, now = run.frontier, time.monotonic()
    frontier.returned(lease)
    pace = frontier.lines[lease.host].pace
    assert pace
    asked, backoff = 0.0, retries.backoff(lease.tries)
    if response is None:
        if fate and fate.reason is Reason.CONNECTION and run.options.retries:
            pace.unreached(lease.sent_at, now)
    elif response.status in _OVERLOADED:
        pace.overloaded(lease.sent_at, now, rate_limited=response.status == 429)
        asked = retries.retry_after(header(response, "Retry-After"))
        if now + asked > pace.ready_at + 1:
            announce_wait(lease.host, asked, "Retry-After")
        pace.pause(now + (asked or (backoff if response.status == 429 else 0)))
    else:
        pace.answered(response.meta.get("download_latency", now - lease.sent_at))
    if not (fate and retries.is_passing(fate)) or lease.tries > run.options.retries:
        return False
    frontier.retry(lease, max(asked, backoff))
    return True
