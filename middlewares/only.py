"""Under `only`, shows each page and its links to what decides which URLs can wait."""

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlerproj.records import Visit

from .base import VisitMiddleware


class OnlyMiddleware(VisitMiddleware):
    """Trap control comes next, and has the last word on where a link waits."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.run.options.only:
            raise NotConfigured

    async def process_visit(self, visit: Visit) -> None:
        if visit.main:  # A copy counts too, since it leads to its canonical page.
            await self.run.postponed.note_wanted(visit.lease)
        self.run.postponed.hold_back(visit.links, visit.lease.depth + 1)
