"""Another Scrapy project gets the spider from one setting."""

import pytest
from support import Result, library, page, redirect
from support.results import read_json_lines

SETTINGS = """
SPIDER_MODULES = ["shop"]
ADDONS = {"crawlerproj.addon.Addon": 100}
ITEM_PIPELINES = {"shop.Stamp": 300}
DOWNLOADER_MIDDLEWARES = {"shop.Sign": 500}
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
"""
SHOP = """
import scrapy
from crawlerproj.spiders.site import SiteSpider

class Stamp:
    def process_item(self, item):
        return {**item, "stamp": "shop"}

class Sign:
    def process_request(self, request):
        request.headers["X-Shop"] = "yes"

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"url": response.url, "depth": response.meta["depth"]}

class Books(SiteSpider):
    name = "books"

    def __init__(self, **arguments):
        super().__init__(**{"target": "/books/", **arguments})
"""


@pytest.fixture
def scrapy_crawl(crawl):
    (crawl.folder / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")
    (crawl.folder / "settings.py").write_text(SETTINGS)
    (crawl.folder / "shop.py").write_text(SHOP)

    def run(spider: str, *arguments: str, **options: object) -> Result:
        pairs = [f"-a{name}={value}" for name, value in options.items()]
        return crawl.python("-m", "scrapy", "crawl", spider, *pairs, *arguments).finish()

    return run


def test_the_projects_pipelines_and_middlewares_apply_to_our_spider(serve, scrapy_crawl):
    site = serve(library(2) | {"/books/2": page("Book /books/1")})

    result = scrapy_crawl("site", urls=site.url(), out="out")

    assert (result.exit, result.paths) == (0, ["/", "/books/1"])
    assert result.fate(site.url("/books/2")) == "duplicate/same_content"
    assert {record["stamp"] for record in result.records} == {"shop"}
    assert {request.headers["X-Shop"] for request in site.requests} == {"yes"}


def test_the_projects_own_spider_keeps_scrapys_components(serve, crawl, scrapy_crawl):
    site = serve({"/": redirect("/moved"), "/moved": page("Moved")})

    result = scrapy_crawl("own", "-O", "items.jsonl", url=site.url())

    items = read_json_lines(crawl.folder / "items.jsonl")
    assert (result.exit, items) == (0, [{"url": site.url("/moved"), "depth": 0, "stamp": "shop"}])
    assert site.requests[0].headers["User-Agent"].startswith("Scrapy")


def test_a_subclass_has_our_exit_statuses_even_where_the_project_has_another_reactor(
    serve, crawl, scrapy_crawl
):
    site = serve(library(0))
    reactor = 'TWISTED_REACTOR = "twisted.internet.selectreactor.SelectReactor"'
    (crawl.folder / "settings.py").write_text(SETTINGS + reactor)

    nothing = scrapy_crawl("books", urls=site.url(), out="out")
    invalid = scrapy_crawl("books", urls=site.url(), limt=1)

    assert (nothing.exit, nothing.fate(site.url())) == (1, "traversed")
    assert (invalid.exit, "Traceback" in invalid.output) == (2, False)
