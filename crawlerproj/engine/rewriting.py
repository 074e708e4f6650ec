"""Has the model condense each page, once the crawl has ended."""

from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run


async def rewrite_pages(run: "Run", crawler: Crawler) -> bool:
    """False if it was interrupted."""
    return True
