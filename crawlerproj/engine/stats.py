"""Running totals of the ledger, for limits, progress and Scrapy's stats."""

from collections import Counter

from scrapy.crawler import Crawler

from crawlerproj.records import Fate, Outcome


class CrawlStats:
    def __init__(self, crawler: Crawler, fates: Counter[Fate], requests: int, pages: int) -> None:
        self._crawler = crawler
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
        """One URL redirected, and so many that had redirected were queued again."""
        self.outcomes[Outcome.QUEUED] += count - 1
        self.outcomes[Outcome.REDIRECTED] -= count - 1

    def settled(self, fate: Fate, count: int = 1) -> None:
        self.outcomes[fate.outcome] += count
        self.processed += count * fate.is_processed
        self.count(f"{fate.outcome}/{fate.reason}" if fate.reason else fate.outcome, count)

    def count(self, name: str, count: int = 1) -> None:
        self._crawler.stats.inc_value(f"crawlerproj/{name}", count)
