"""Running totals of the ledger, for limits, progress and Scrapy's stats."""

from collections import Counter
from collections.abc import Callable

from crawlerproj.records import Fate, Outcome


class CrawlStats:
    def __init__(
        self, inc_value: Callable[[str, int], None], fates: Counter[Fate], requests: int, pages: int
    ) -> None:
        """`inc_value` adds to one of Scrapy's stats."""
        self._inc_value = inc_value
        self.requests = requests
        self.pages = pages  # Records: those collected, and the stale ones.
        self.processed = sum(count for fate, count in fates.items() if fate.is_processed)
        self.outcomes: Counter[Outcome] = Counter()
        for fate, count in fates.items():
            self.outcomes[fate.outcome] += count

    @property
    def collected(self) -> int:
        return self.outcomes[Outcome.COLLECTED]

    def queued(self, count: int) -> None:
        self.outcomes[Outcome.QUEUED] += count

    def bounced(self, count: int) -> None:
        """Counts one URL that redirected, and so many redirected ones that were queued again."""
        self.outcomes[Outcome.QUEUED] += count - 1
        self.outcomes[Outcome.REDIRECTED] -= count - 1

    def taken_back(self, fate: Fate) -> None:
        """Counts a URL that had a fate, and is queued again."""
        self.settled(fate, -1)
        self.queued(1)

    def finished(self, fate: Fate, *, has_record: bool) -> None:
        """Counts a queued URL that has met its fate."""
        self.outcomes[Outcome.QUEUED] -= 1
        self.pages += has_record
        self.settled(fate)

    def settled(self, fate: Fate, count: int = 1) -> None:
        self.outcomes[fate.outcome] += count
        self.processed += count * fate.is_processed
        self.count(f"{fate.outcome}/{fate.reason}" if fate.reason else fate.outcome, count)

    def count(self, name: str, count: int = 1) -> None:
        self._inc_value(f"crawlerproj/{name}", count)
