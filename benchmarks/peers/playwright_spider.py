"""Stock scrapy-playwright, writing each page's text to pages.jsonl.

Arguments: URL CONCURRENCY CHROMIUM. It is told which element to wait for, the quickest way that
it has to get the text.
"""

import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy_playwright.page import PageMethod

HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"


def rendered(url: str) -> Request:
    wait = PageMethod("wait_for_selector", "main")
    return Request(url, meta={"playwright": True, "playwright_page_methods": [wait]})


class TextSpider(Spider):
    name = "text"

    async def start(self) -> AsyncIterator[Request]:
        yield rendered(self.start_urls[0])

    def parse(self, response: Response, **kwargs: Any) -> Iterator[dict[str, Any] | Request]:
        yield {"url": response.url, "text": " ".join(response.css("main ::text").getall())}
        for href in response.css("a::attr(href)").getall():
            yield rendered(response.urljoin(href))


def crawl(url: str, concurrency: int, chromium: str) -> None:
    process = AsyncCrawlerProcess(
        {
            "CONCURRENT_REQUESTS": concurrency,
            "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency,
            "DOWNLOAD_HANDLERS": {"http": HANDLER},
            "FEEDS": {"pages.jsonl": {"format": "jsonlines"}},
            "LOG_LEVEL": "WARNING",
            "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": chromium},
            "REMOTE_CONTROL_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(TextSpider, start_urls=[url])
    process.start()


if __name__ == "__main__":
    crawl(sys.argv[1], int(sys.argv[2]), sys.argv[3])
