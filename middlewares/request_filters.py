"""What the dedup and prefix-budget middlewares are for a spider that has no ledger."""

import hashlib
from collections.abc import AsyncIterator, Callable
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy.component import options_in_settings
from crawlerproj.options import Options
from crawlerproj.rules.prefix_budget import PrefixBudget
from crawlerproj.urls import PageKeys, web_url


class _RequestFilter:
    """A spider middleware that judges GET requests by their page's key, unless `dont_filter`."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._options = crawler, options_in_settings(crawler)
        self._keys = PageKeys(self._options.ignore_params)
        self._seen: set[bytes] = set()

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        # A start request's page, or a redirect's, was never among the spider's output.
        if (key := self._key(response.url)) and _digest(key) not in self._seen:
            self._admits(key)
        async for output in result:
            is_link = isinstance(output, Request) and output.method == "GET"
            key = self._key(output.url) if is_link and not output.dont_filter else None
            if key is None or self._admits(key):
                yield output

    def _admits(self, key: str) -> bool:
        raise NotImplementedError

    def _key(self, url: str) -> str | None:
        normal = web_url(url)
        return normal and self._keys(normal)


class DuplicateFilter(_RequestFilter):
    """Drops a request for a page that was asked for before, however its URL is spelt."""

    def _admits(self, key: str) -> bool:
        if _digest(key) in self._seen:
            self._crawler.stats.inc_value("crawlerproj/dedup/filtered")
            return False
        self._seen.add(_digest(key))
        return True


class BudgetFilter(_RequestFilter):
    """Drops the requests for further pages under a prefix that has used up its budget."""

    def __init__(self, crawler: Crawler, budget_for: Callable[[Options], PrefixBudget]) -> None:
        super().__init__(crawler)
        self._budget = budget_for(self._options)
        self._full: set[str] = set()

    def _admits(self, key: str) -> bool:
        if _digest(key) in self._seen:  # A page counts once, however often it is linked.
            return True
        if refusal := self._budget.spend(key):
            self._crawler.stats.inc_value("crawlerproj/prefix_budget/filtered")
            if refusal.detail not in self._full:
                self._full.add(refusal.detail)
                logger.info("%s has used up its `prefix_budget`.", refusal.detail)
            return False
        self._seen.add(_digest(key))
        return True


def _digest(key: str) -> bytes:
    return hashlib.blake2b(key.encode(), digest_size=12).digest()
