"""Scrapy's other hooks, as a user would write them."""

import asyncio

from scrapy import Request, signals


class TagRequests:
    async def process_start(self, start):
        async for output in start:
            if isinstance(output, Request):
                output.headers["X-Tag"] = "seen"
            yield output


class PrintDownloads:
    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        crawler.signals.connect(self.reached, signals.request_reached_downloader)
        crawler.signals.connect(self.downloaded, signals.response_downloaded)
        crawler.signals.connect(self.left, signals.request_left_downloader)
        return self

    def reached(self, request):
        print("reached", request.url)

    def downloaded(self, response):
        print("downloaded", response.url)

    def left(self, request):
        print("left", request.url)


class PauseOnce:
    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        self.crawler = crawler
        crawler.signals.connect(self.scraped, signals.item_scraped)
        return self

    def scraped(self, item):
        if item["depth"] == 0:
            self.crawler.engine.pause()
            asyncio.get_running_loop().call_later(1, self.crawler.engine.unpause)
