"""Scrapy's scheduler. The ledger is the queue, so this holds only a project's own requests."""

from collections import deque
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from crawlerproj.engine.scrapy.component import run_of
from crawlerproj.engine.scrapy.meta import SCHEDULED
from crawlerproj.errors import CrawlError


class PassThroughScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._run = crawler, run_of(crawler)
        self._seen: set[bytes] = set()
        self._requests: deque[Request] = deque()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return bool(self._requests)

    def enqueue_request(self, request: Request) -> bool:
        if self._run:
            try:
                if self._run.hooks.take(request):
                    return True
            except CrawlError as error:
                self._run.fail(error)
                return False
        if not request.dont_filter:
            fingerprint = self._crawler.request_fingerprinter.fingerprint(request)
            if fingerprint in self._seen:
                return False
            self._seen.add(fingerprint)
        request.meta[SCHEDULED] = True
        self._requests.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._requests.popleft() if self._requests else None
