# The converter is no dependency of the project, so types are checked with or without it.
# mypy: disable-error-code="import-not-found"
"""A stock Scrapy CrawlSpider that writes pages.jsonl. Arguments: URL CONCURRENCY."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from html_to_markdown import convert
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class MarkdownSpider(CrawlSpider):
    name = "markdown"

    def parse_start_url(self, response: Response, **kwargs: Any) -> Iterator[dict[str, Any]]:
        if isinstance(response, HtmlResponse):
            yield {
                "url": response.url,
                "title": response.css("title::text").get(),
                "markdown": convert(response.text).content,
            }


def crawl(url: str, concurrency: int) -> None:
    process = AsyncCrawlerProcess(
        {
            "CONCURRENT_REQUESTS": concurrency,
            "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency,
            "FEEDS": {"pages.jsonl": {"format": "jsonlines"}},
            "LOG_LEVEL": "WARNING",
            "REMOTE_CONTROL_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    same_site = LinkExtractor(allow="^" + re.escape(url))
    rules = [Rule(same_site, callback="parse_start_url", follow=True)]
    process.crawl(MarkdownSpider, start_urls=[url], rules=rules)
    process.start()


if __name__ == "__main__":
    crawl(sys.argv[1], int(sys.argv[2]))
