"""Gives each link its page's key, and drops those that were seen a moment ago."""

from typing import Any

from scrapy.crawler import Crawler

from crawlerproj.engine.scrapy.component import run_of
from crawlerproj.records import Visit

from .base import VisitMiddleware


class DedupMiddleware(VisitMiddleware):
    """Drops recently seen links, so that most never reach the ledger's own duplicate check."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        if run_of(crawler):
            return cls(crawler)
        from .request_filters import DuplicateFilter

        return DuplicateFilter(crawler)

    async def process_visit(self, visit: Visit) -> None:
        run = self.run
        urls = (link.url for link in visit.links)
        unseen = set(run.recent_links.unseen(urls, visit.lease.depth + 1))
        visit.links = [link for link in visit.links if link.url in unseen]
        run.stats.count("links/repeated", max(0, len(visit.labels) - len(visit.links)))
        for link in filter(None, (*visit.links, visit.redirect)):
            link.key = run.keys(link.url)
