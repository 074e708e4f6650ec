"""The hard cap under each prefix, which holds whatever trap control makes of a branch."""

from scrapy.crawler import Crawler

from crawlerproj.engine.scrapy.component import Component
from crawlerproj.records import Fate, Lease
from crawlerproj.rules.prefix_budget import PrefixBudget, default_budget, past_budget


class PrefixBudgetMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.run.options
        given = options.prefix_budget
        # A budget that the user gave holds even with `traps` off.
        default = default_budget(options.limit) if options.traps else None
        if isinstance(given, dict):
            self._budget = PrefixBudget(default, given)
        else:
            self._budget = PrefixBudget(default if given is None else given)
        for key in () if self.run.crew else self.run.view.fetched_keys():
            self._budget.spend(key)
        self.run.dispatcher.gates.append(self._gate)

    async def _gate(self, lease: Lease) -> Fate | None:
        if lease.laps or lease.wall_tries or lease.was_put_back:  # These repeat a URL.
            return None
        if self.run.crew is None:
            return self._budget.spend(lease.key)
        prefix, most = self._budget.account(lease.key)
        allowed = most is None or await self.run.crew.spend(prefix, most)
        return None if allowed else past_budget(prefix)
