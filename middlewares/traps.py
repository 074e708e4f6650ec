"""Trap avoidance. It decides when a URL is about to be fetched, not when it is found."""

from scrapy.crawler import Crawler

from crawlerproj.engine.component import Component
from crawlerproj.rules.prefix_budget import PrefixBudget, default_budget


class TrapMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.run.options
        given = options.prefix_budget
        # A budget that the user gave holds even with `traps` off.
        default = default_budget(options.limit) if options.traps else None
        if isinstance(given, dict):
            budget = PrefixBudget(default, given)
        else:
            budget = PrefixBudget(default if given is None else given)
        for key in self.run.view.fetched_keys():
            budget.spend(key)
        self.run.dispatcher.gates.append(
            lambda lease: None if lease.laps else budget.spend(lease.key)
        )
