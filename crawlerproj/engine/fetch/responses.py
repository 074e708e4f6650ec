"""What a response's status means for its URL."""

from scrapy.http import Response

from crawlerproj.engine.fetch.fetcher import http_error
from crawlerproj.engine.scrapy.meta import (
    CHALLENGE_STATUSES,
    PAGE_FLAG,
    REDIRECT_STATUSES,
    STORED_FLAG,
    header,
    location_of,
)
from crawlerproj.extract import challenge_by_headers, challenge_in, is_document, is_page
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
from crawlerproj.rules import cache, media

UNREAD_FLAG = "unread"  # On the cache's answer for a document whose body it lacks.


def fate_by_status(lease: Lease, response: Response, *, documents: bool = False) -> Fate | None:
    """The fate that a response gives its URL unread. None for a page, whose fate is still open."""
    if UNREAD_FLAG in response.flags:
        return None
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
        return http_error(status)
    content_type = header(response, "Content-Type")
    # The second test is for a response that some downloader middleware made.
    if PAGE_FLAG in response.flags or (response.body and is_page(content_type, response.body)):
        return None
    if documents and response.body and is_document(content_type, response.body, lease.url):
        return None
    return skipped(Reason.NOT_HTML, printable(media.media_type(content_type)), status)


def _challenge(response: Response) -> str | None:
    names = (name.decode("latin-1").lower() for name in response.headers)
    found = challenge_by_headers({name: header(response, name) for name in names})
    if found or response.status not in CHALLENGE_STATUSES or not response.body:
        return found
    return challenge_in(response.body, media.charset(header(response, "Content-Type")))
