"""The hard cap under each prefix, which holds whatever trap control makes of a branch."""

from collections.abc import Iterator
from typing import Any

from scrapy.crawler import Crawler

from crawlerproj.engine.lease_end import Finish, LeaseEnd
from crawlerproj.engine.scrapy.component import run_of
from crawlerproj.options import Options
from crawlerproj.records import Lease
from crawlerproj.rules.prefix_budget import PrefixBudget, default_budget, past_budget

from .base import VisitMiddleware


def budget_for(options: Options) -> PrefixBudget:
    given = options.prefix_budget
    # A budget that the user gave holds even with `traps` off.
    default = default_budget(options.limit) if options.traps else None
    if isinstance(given, dict):
        return PrefixBudget(default, given)
    return PrefixBudget(default if given is None else given)


class PrefixBudgetMiddleware(VisitMiddleware):
    filter_name = "prefix_budget"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._budget = budget_for(self.run.options)
        self.run.coordinator.note_spent_before(self._prefixes_fetched())

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        if run_of(crawler):
            return cls(crawler)
        from .request_filters import BudgetFilter

        return BudgetFilter(crawler, budget_for)

    async def filter(self, lease: Lease) -> LeaseEnd | None:
        if lease.laps or lease.wall_tries or lease.was_put_back:  # These repeat a URL.
            return None
        prefix, most = self._budget.account(lease.key)
        allowed = most is None or await self.run.coordinator.spend(prefix, most)
        return None if allowed else Finish(past_budget(prefix))

    def _prefixes_fetched(self) -> Iterator[str]:
        for key in self.run.view.fetched_keys():
            yield self._budget.account(key)[0]
