"""For a preview: passes over a URL once enough of its kind were fetched."""

from scrapy.crawler import Crawler

from crawlerproj.engine.scrapy.component import Component
from crawlerproj.preview.report import PASSED_OVER
from crawlerproj.records import Fate, Lease, Reason, skipped
from crawlerproj.rules.sampling import USUAL_REQUESTS, Sampler


class Sampling(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        requests = self.run.options.max_requests or USUAL_REQUESTS
        self._sampler = Sampler(self.run.seeds.urls[:1], requests)
        self.run.dispatcher.gates.append(self._gate)

    async def _gate(self, lease: Lease) -> Fate | None:
        if lease.hops or lease.depth == 0 or self._sampler.takes(lease.url, lease.depth):
            return None
        return skipped(Reason.BUDGET, PASSED_OVER)


SETTINGS = {"EXTENSIONS": {Sampling: 0}}
