"""For a preview: passes over a URL once enough of its kind were fetched."""

from scrapy.crawler import Crawler

from crawlerproj.engine.lease_end import Finish, LeaseEnd
from crawlerproj.engine.scrapy.component import VisitMiddleware
from crawlerproj.preview.report import PASSED_OVER
from crawlerproj.records import Lease, Reason, skipped
from crawlerproj.rules.sampling import USUAL_REQUESTS, Sampler


class Sampling(VisitMiddleware):
    filter_name = "preview_sample"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        requests = self.run.options.max_requests or USUAL_REQUESTS
        self._sampler = Sampler(self.run.seeds.urls[:1], requests)

    async def filter(self, lease: Lease) -> LeaseEnd | None:
        if lease.hops or lease.depth == 0 or self._sampler.takes(lease.url, lease.depth):
            return None
        return Finish(skipped(Reason.BUDGET, PASSED_OVER))


SETTINGS = {"SPIDER_MIDDLEWARES": {Sampling: 924}}
