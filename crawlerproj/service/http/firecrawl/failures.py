"""Pages that gave no document, in Firecrawl's terms."""

from typing import Any

from crawlerproj.records import Fate, Reason
from crawlerproj.results.explain import in_words
from crawlerproj.service.errors import Refusal
from crawlerproj.service.http.firecrawl.documents import Shape
from crawlerproj.service.records import iso
from crawlerproj.service.results.reader import Results
from crawlerproj.store.settled import Row

_TIMEOUT = 408, "SCRAPE_TIMEOUT"
_BY_REASON: dict[Reason | None, tuple[int, str]] = {
    Reason.TIMEOUT: _TIMEOUT,
    Reason.BUDGET: _TIMEOUT,
    Reason.TLS: (422, "SCRAPE_SSL_ERROR"),
    Reason.NOT_HTML: (422, "SCRAPE_UNSUPPORTED_FILE_ERROR"),
    Reason.ROBOTS: (403, "SCRAPE_ROBOTS_BLOCKED"),
    Reason.PRIVATE_ADDRESS: (403, "SCRAPE_PRIVATE_ADDRESS"),
}
_WORTH_TELLING = (Reason.NOT_HTML, Reason.PRIVATE_ADDRESS)


def refusal_for(row: Row | None) -> Refusal:
    """Never a 5xx, which would blame this service for the site's fault."""
    if row is None:
        return Refusal(422, "SCRAPE_SITE_ERROR", "The URL led to no page.")
    return Refusal(*_status_and_code(row.fate), f"{row.url} {in_words(row.fate)}.")


def errors_in(results: Results, shape: Shape) -> dict[str, list[Any]]:
    """Blocks."""
    errors, blocked = [], []
    for kind in ("failed", "skipped"):
        for row in results.settled.rows(kind=kind):
            if row.fate.reason is Reason.ROBOTS:
                blocked.append(shape.source_of(row))
            elif kind == "failed" or row.fate.reason in _WORTH_TELLING:
                errors.append(_error(row, shape))
    return {"errors": errors, "robotsBlocked": blocked}


def _error(row: Row, shape: Shape) -> dict[str, str]:
    return {
        "id": str(row.id),
        "timestamp": iso(row.ended / 1e6),
        "url": shape.source_of(row),
        "code": _status_and_code(row.fate)[1],
        "error": in_words(row.fate),
    }


def _status_and_code(fate: Fate) -> tuple[int, str]:
    if fate.reason is Reason.CONNECTION and fate.detail.startswith("no address found"):
        return 422, "SCRAPE_DNS_RESOLUTION_ERROR"
    return _BY_REASON.get(fate.reason, (422, "SCRAPE_SITE_ERROR"))
