"""What Python programs, notebooks and the command line call. Nothing here imports Scrapy."""

from crawlerproj.api.calls import acrawl, crawl, scrape, stream
from crawlerproj.api.keywords import Keywords
from crawlerproj.api.pages import Page, Pages
from crawlerproj.api.pool import ScrapePool
from crawlerproj.api.responses import read
from crawlerproj.api.result import Crawl, Failure, open_crawl
from crawlerproj.api.streams import Stream
from crawlerproj.results.search import Passage

__all__ = [
    "Crawl",
    "Failure",
    "Keywords",
    "Page",
    "Pages",
    "Passage",
    "ScrapePool",
    "Stream",
    "acrawl",
    "crawl",
    "open_crawl",
    "read",
    "scrape",
    "stream",
]
