"""Describes the pages that gave no document as Firecrawl's errors."""

from typing import Any

from crawlerproj.records import Fate, Reason
from crawlerproj.results.explain import in_words
from crawlerproj.service.errors import ApiError
from crawlerproj.service.http.firecrawl.documents import DocumentOptions
from crawlerproj.service.records import iso
from crawlerproj.service.results.reader import Results
from crawlerproj.store.settled import Row

_TIMEOUT = 408, "SCRAPE_TIMEOUT"
_BY_REASON: dict[Reason | None, tuple[int, str]] = {
    Reason.TIMEOUT: _TIMEOUT,
    Reason.BUDGET: _TIMEOUT,
    Reason.TLS: (422, "SCRAPE_SSL_ERROR"),
    Reason.NOT_HTML: (422, "SCRAPE_UNSUPPORTED_FILE_ERROR"),
    Reason.NO_TEXT: (422, "SCRAPE_UNSUPPORTED_FILE_ERROR"),
    Reason.ROBOTS: (403, "SCRAPE_ROBOTS_BLOCKED"),
    Reason.PRIVATE_ADDRESS: (403, "SCRAPE_PRIVATE_ADDRESS"),
}
_REPORTED_SKIPS = (Reason.NOT_HTML, Reason.NO_TEXT, Reason.PRIVATE_ADDRESS)


def api_error_for(row: Row | None) -> ApiError:
    """Builds the error for a URL that gave no page.

    It is never a 5xx, which would blame this service for the site's failure.
    """
    if row is None:
        return ApiError(422, "SCRAPE_SITE_ERROR", "The URL led to no page.")
    return ApiError(*_status_and_code(row.fate), f"{row.url} {in_words(row.fate)}.")


def errors_in(results: Results, doc_options: DocumentOptions) -> dict[str, list[Any]]:
    """Lists a job's failed pages, and the URLs that robots.txt blocked. Blocks."""
    errors, blocked = [], []
    for kind in ("failed", "skipped"):
        for row in results.settled.rows(kind=kind):
            if row.fate.reason is Reason.ROBOTS:
                blocked.append(doc_options.source_of(row))
            elif kind == "failed" or row.fate.reason in _REPORTED_SKIPS:
                errors.append(_error(row, doc_options))
    return {"errors": errors, "robotsBlocked": blocked}


def _error(row: Row, doc_options: DocumentOptions) -> dict[str, str]:
    return {
        "id": str(row.id),
        "timestamp": iso(row.ended / 1e6),
        "url": doc_options.source_of(row),
        "code": _status_and_code(row.fate)[1],
        "error": in_words(row.fate),
    }


def _status_and_code(url_status: Fate) -> tuple[int, str]:
    if url_status.reason is Reason.CONNECTION and url_status.detail.startswith("no address found"):
        return 422, "SCRAPE_DNS_RESOLUTION_ERROR"
    return _BY_REASON.get(url_status.reason, (422, "SCRAPE_SITE_ERROR"))
