"""Tells a host that is down from pages that fail, by the run of its answers."""

from collections import Counter

from crawlerproj.records import Fate, Outcome, Reason
from crawlerproj.rules import retries

MOST_OUTAGES_OF_A_PAGE = 3  # A page may be what brings its host down.
_FIRST_THRESHOLD, _LAST_THRESHOLD = 4, 64  # Different URLs that fail in a row.
_MOST_DOUBTFUL = 256
_LONGEST_PAUSE = 30.0
_GATEWAY_STATUSES = (502, 503, 504)


def may_be_outage(fate: Fate | None) -> bool:
    """Whether a host that is down, overloaded or behind a ban could have caused this fate."""
    if fate is None:
        return False
    if fate.reason is Reason.HTTP_ERROR and (fate.status == 403 or (fate.status or 0) >= 500):
        return True
    return fate.reason in (Reason.BLOCKED, Reason.TLS) or retries.is_transient(fate)


def stock_answer(fate: Fate | None) -> str | None:
    """A 404 or a redirect's target: an ordinary answer, unless a host gives it for every URL."""
    if fate and fate.outcome is Outcome.REDIRECTED:
        return fate.detail.partition("?")[0]
    return "404" if fate and (fate.reason, fate.status) == (Reason.HTTP_ERROR, 404) else None


def pause_before_check(checks: int) -> float:
    """Seconds between a failed check of a host and the next."""
    return min(2.0 ** min(checks - 1, 8), _LONGEST_PAUSE)


class HostHealth:
    """Says when a host's failures are so many that a page known to be good should be asked for."""

    def __init__(self, good_url: str | None = None, *, is_of_this_run: bool = True) -> None:
        self.first_good_url = self.good_url = good_url  # The first and the last that gave a page.
        self.has_given_pages = is_of_this_run and good_url is not None
        self.stock_answer: str | None = None  # What the latest answers have in common.
        self.doubtful: dict[int, Fate] = {}  # By row: the latest failures and stock answers.
        self._failed: Counter[str] = Counter()  # Each URL's tries since the last answer.
        self._threshold = _FIRST_THRESHOLD

    def note_answer(self, good_url: str | None) -> None:
        """Notes an answer of a working host, with its URL if that gave a page."""
        if good_url:
            self.first_good_url = self.first_good_url if self.has_given_pages else good_url
            self.good_url, self.has_given_pages = good_url, True
        self._forget()

    def needs_check(self, url: str, fate: Fate, *, last_hope_after: int = 0) -> bool:
        """Notes a failure or a stock answer.

        `last_hope_after` counts the tries of a host's last URL, once it has no more.
        """
        stock = stock_answer(fate)
        if stock != self.stock_answer and stock:
            self._forget()
        self.stock_answer = stock
        if self.good_url is None or (stock and not self.has_given_pages):
            return False
        self._failed[url] += 1
        if stock:  # Dead links often come in runs.
            return len(self._failed) >= 2 * self._threshold
        # In a chain of pages no second URL would ever fail.
        is_unreached = fate.reason is Reason.CONNECTION or fate.status in _GATEWAY_STATUSES
        is_last_hope = 1 < last_hope_after <= self._failed[url]
        return len(self._failed) >= self._threshold or (is_last_hope and is_unreached)

    def doubt(self, row: int, fate: Fate) -> None:
        """Remembers a fate that an outage may explain. Good answers can still arrive after it."""
        self.doubtful[row] = fate
        if len(self.doubtful) > _MOST_DOUBTFUL:
            del self.doubtful[next(iter(self.doubtful))]

    def note_check(self, *, was_down: bool) -> None:
        """Notes a check that has passed. A broken section is checked ever more rarely."""
        self._forget()
        self.doubtful.clear()
        more = min(2 * self._threshold, _LAST_THRESHOLD)
        self._threshold = _FIRST_THRESHOLD if was_down else more

    def _forget(self) -> None:
        self._failed.clear()
        self.stock_answer = None
