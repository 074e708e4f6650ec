"""Tells a host that is down from pages that fail, by the run of its answers."""

from collections import Counter

from crawlerproj.records import Fate, Reason
from crawlerproj.rules import retries

MOST_OUTAGES_OF_A_PAGE = 3  # A page may be what brings its host down.
_FIRST_THRESHOLD, _LAST_THRESHOLD = 4, 64  # Different URLs that fail in a row.
_LONGEST_PAUSE = 30.0
_GATEWAY_STATUSES = (502, 503, 504)


def may_be_outage(fate: Fate | None) -> bool:
    """Whether a host that is down, overloaded or behind a ban could have caused this fate."""
    if fate is None:
        return False
    is_ban = fate.reason is Reason.BLOCKED or (fate.reason, fate.status) == (Reason.HTTP_ERROR, 403)
    return is_ban or fate.reason is Reason.TLS or retries.is_transient(fate)


def pause_before_check(checks: int) -> float:
    """Seconds between a failed check of a host and the next."""
    return min(2.0 ** min(checks - 1, 8), _LONGEST_PAUSE)


class HostHealth:
    """Says when a host's failures are so many that a page known to be good should be asked for."""

    def __init__(self, good_url: str | None = None) -> None:
        self.good_url = good_url  # The last that gave a page.
        self._failed: Counter[str] = Counter()  # Each URL's tries since the last answer.
        self._threshold = _FIRST_THRESHOLD

    def note_answer(self, good_url: str | None) -> None:
        """Notes any answer of a working host, with its URL if that gave a page."""
        self.good_url = good_url or self.good_url
        self._failed.clear()

    def needs_check(self, url: str, fate: Fate, *, last_hope_after: int = 0) -> bool:
        """Notes a failure. `last_hope_after` counts the tries of a last URL that has no more."""
        if self.good_url is None:
            return False
        self._failed[url] += 1
        # In a chain of pages no second URL would ever fail.
        is_unreached = fate.reason is Reason.CONNECTION or fate.status in _GATEWAY_STATUSES
        is_last_hope = 1 < last_hope_after <= self._failed[url]
        return len(self._failed) >= self._threshold or (is_last_hope and is_unreached)

    def note_check(self, *, was_down: bool) -> None:
        """Notes a check that has passed. A broken section is checked ever more rarely."""
        self._failed.clear()
        more = min(2 * self._threshold, _LAST_THRESHOLD)
        self._threshold = _FIRST_THRESHOLD if was_down else more
