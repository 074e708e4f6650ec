"""Whatever a project's components do to a page, the crawl ends and accounts for it."""

import os
import subprocess
import sys

import pytest
from support import library, page, slowly
from support.crawling import PROJECT
from support.replies import hang_up

VETO = """
class Veto:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(cls.scheduled, signals.request_scheduled)
        return cls()

    @staticmethod
    def scheduled(request):
        if request.url.endswith("/1"):
            raise IgnoreRequest
"""
START_FILTER = """
class Veto:
    async def process_start(self, start):
        async for request in start:
            if not request.url.endswith("/1"):
                yield request
"""


def middleware(first_lines):
    return f"""
class Mine:
    async def process_spider_output(self, response, result):
        {first_lines}
        async for output in result:
            yield output
"""


@pytest.mark.parametrize("code", [VETO, START_FILTER], ids=["signal", "process_start"])
def test_a_vetoed_request_is_dropped_and_the_crawl_ends(serve, project, code):
    site = serve(library(2))
    project.write(code, SPIDER_MIDDLEWARES={"shop.Veto": 500})

    result = project.crawl("site", site)

    assert result.paths == site.fetched == ["/", "/books/2"]
    assert result.fate(site.url("/books/1")) == "skipped/dropped"


def test_a_dropped_visit_does_not_hide_a_link_that_another_page_has(serve, project):
    links = {"/": page("Home", "/a", "/b"), "/a": page("A", "/x"), "/b": page("B", "/x")}
    site = serve(links | {"/x": page("X")})
    code = middleware("if response.url.endswith('/a'): [_ async for _ in result]")
    project.write(code, SPIDER_MIDDLEWARES={"shop.Mine": 935})

    result = project.crawl("site", site)

    assert result.paths == ["/", "/b", "/x"]
    assert result.fate(site.url("/a")) == "skipped/dropped"


def test_an_item_before_the_record_does_not_take_its_place(serve, project):
    site = serve(library(1))
    code = middleware("yield {'url': response.url, 'extra': 1}")
    project.write(code, SPIDER_MIDDLEWARES={"shop.Mine": 500})

    result = project.crawl("site", site, "-O", "items.jsonl")

    assert [record["title"] for record in result.records] == ["Library", "Book /books/1"]
    assert (project.folder / "items.jsonl").read_text().count('"extra"') == 2


def test_a_record_that_a_middleware_reshapes_is_stored(serve, project):
    site = serve(library(1))
    code = """
    class Mine:
        async def process_spider_output(self, response, result):
            yield {"audit": 1}
            async for record in result:
                yield {"link": record["url"]}
    """
    project.write(code, SPIDER_MIDDLEWARES={"shop.Mine": 500})

    result = project.crawl("site", site, formats="jsonl")

    assert [record["link"] for record in result.records] == site.urls("/", "/books/1")


def test_a_request_that_process_start_makes_anew_is_still_the_pages(serve, project):
    site = serve(library(1))
    code = """
    class Mine:
        async def process_start(self, start):
            async for request in start:
                yield Request(request.url, headers={"X-Tag": "1"})
    """
    project.write(code, SPIDER_MIDDLEWARES={"shop.Mine": 500})

    assert project.crawl("site", site).paths == ["/", "/books/1"]
    assert site.requests_for("/books/1")[0].headers["X-Tag"] == "1"


def test_a_request_that_process_start_holds_back_is_an_error(serve, project):
    site = serve(library(3))
    code = """
    class Mine:
        async def process_start(self, start):
            async for request in start:
                if request.url.endswith("/1"):
                    yield await anext(start)
                yield request
    """
    project.write(code, SPIDER_MIDDLEWARES={"shop.Mine": 500})

    result = project.crawl("site", site)

    assert (result.exit, "has held back" in result.output) == (1, True)


@pytest.mark.parametrize(
    ("setting", "method"),
    [("ITEM_PIPELINES", "process_item"), ("DOWNLOADER_MIDDLEWARES", "process_request")],
)
def test_a_component_that_awaits_a_cancelled_task_fails_aloud(serve, project, setting, method):
    code = f"""
    import asyncio
    class Mine:
        async def {method}(self, {method.removeprefix("process_")}):
            task = asyncio.create_task(asyncio.sleep(5))
            task.cancel()
            await task
    """
    project.write(code, **{setting: {"shop.Mine": 500}})

    result = project.crawl("site", serve(library(1)))

    assert (result.exit, "CancelledError" in result.output) == (1, True)


def test_a_request_made_when_the_spider_is_idle_is_crawled(serve, project):
    site = serve({"/": page("Home"), "/more": page("More")})
    code = f"""
    class Mine:
        waiting = [{site.url("/more")!r}]

        @classmethod
        def from_crawler(cls, crawler):
            crawler.signals.connect(cls.idle, signals.spider_idle)
            return cls()

        @classmethod
        def idle(cls, spider):
            if cls.waiting:
                spider.crawler.engine.crawl(Request(cls.waiting.pop()))
                raise scrapy.exceptions.DontCloseSpider
    """
    project.write(code, EXTENSIONS={"shop.Mine": 500})

    assert project.crawl("site", site).paths == ["/", "/more"]


def test_failures_do_not_take_the_places_of_pages_in_a_slow_pipeline(serve, project):
    site = serve(library(8))
    other = serve({"/robots.txt": slowly(0.5, hang_up)})
    code = """
    import asyncio
    class Slow:
        async def process_item(self, item):
            await asyncio.sleep(2)
            return item
    """
    project.write(code, ITEM_PIPELINES={"shop.Slow": 500})
    seeds = [it.url(f"/books/{number}") for it in (site, other) for number in range(1, 9)]
    (project.folder / "seeds.txt").write_text("\n".join(seeds))

    result = project.scrapy(
        *("crawl", "site"), urls_file="seeds.txt", out="out",
        limit=4, limit_counts="processed", retries=0,
    )  # fmt: skip

    assert sum(row["outcome"] in ("collected", "failed") for row in result.rows.values()) == 4


def test_a_small_scraper_slot_does_not_end_the_crawl(serve, project):
    site = serve(library(20))

    result = project.crawl("site", site, "-s", "SCRAPER_SLOT_MAX_ACTIVE_SIZE=10000")

    assert (result.verdict, len(result.records)) == ("complete", 21)


def test_scrapys_own_budget_is_named_as_the_cause(serve, project):
    site = serve(library(30))

    result = project.crawl("site", site, "-s", "CLOSESPIDER_PAGECOUNT=3", delay=0.1)

    assert "closespider_pagecount" in result.rows[site.url("/books/30")]["detail"]
    assert "max_requests" not in result.output


def test_a_downloader_middlewares_bug_is_shown_and_not_retried(serve, project):
    site = serve(library(1))
    code = """
    class Bug:
        def process_request(self, request):
            if request.url.endswith("/1"):
                print("tried")
                raise KeyError("token")
    """
    project.write(code, DOWNLOADER_MIDDLEWARES={"shop.Bug": 500})

    result = project.crawl("site", site)

    assert result.fate(site.url("/books/1")) == "failed/parse_error"
    assert (result.stdout.count("tried"), "Traceback" in result.stderr) == (1, True)


def test_a_request_that_a_middleware_yields_is_a_link(serve, project):
    site = serve({"/": page("Home"), "/more": page("More")})
    project.write(
        middleware("yield response.follow('/more')"), SPIDER_MIDDLEWARES={"shop.Mine": 500}
    )

    result = project.crawl("site", site)

    assert result.paths == site.fetched == ["/", "/more"]
    assert result.record(site.url("/more"))["parent"] == site.url()


@pytest.mark.parametrize("prefix", ["", "async "])
def test_scrapy_parse_shows_the_record_the_items_and_the_links_in_scope(serve, project, prefix):
    site, other = serve(library(2)), serve({})
    site.routes["/"] = page("Library", "/books/1", "/books/2", other.url())
    project.write(f"""
    class Mine(SiteSpider):
        name = "mine"
        {prefix}def parse_page(self, response, record):
            yield {{"shout": record["title"].upper()}}
    """)

    result = project.scrapy("parse", "--spider", "mine", "--nocolour", site.url(), exclude="*/2")

    items, requests = result.stdout.split("# Requests")
    assert "'title': 'Library'" in items
    assert "'shout': 'LIBRARY'" in items
    assert (requests.count("<GET"), site.url("/books/1") in requests) == (1, True)
    assert (result.exit, "Traceback" in result.output) == (0, False)
    assert not (project.folder / "crawls").exists()


def test_scrapy_shell_has_the_spider(serve, project):
    site = serve(library(1))
    code = "next(spider.parse(response))['title']"

    result = project.scrapy("shell", "--spider", "site", site.url(), "-c", code)

    assert (result.stdout.strip(), "Traceback" in result.output) == ("Library", False)
    assert not (project.folder / "crawls").exists()


def test_no_command_minds_a_reader_that_has_left(serve, crawl):
    site = serve(library(1))
    crawl(site.url())
    commands = [
        ["diff", "out"],
        ["explain", "out", "/"],
        ["export", "out"],
        ["preview", site.url()],
        ["crawl", site.url()],
        ["--help"],
    ]
    read, write = os.pipe()
    os.close(read)

    with os.fdopen(write, "wb") as closed:
        for command in commands:
            done = subprocess.run(
                [sys.executable, "-m", "crawlerproj", *command],
                stdout=closed,
                stderr=subprocess.PIPE,
                cwd=crawl.folder,
                env=crawl.env,
                timeout=60,
            )
            assert (done.returncode, b"BrokenPipe" in done.stderr) == (0, False), command


def test_a_clone_runs_without_an_editable_install(serve, crawl):
    site = serve(library(1))
    script = (
        "import runpy, sys\n"
        "sys.meta_path[:] = [it for it in sys.meta_path if 'editable' not in repr(it).lower()]\n"
        "runpy.run_module('crawlerproj', run_name='__main__')"
    )

    result = crawl.python("-c", script, "crawl", site.url(), "-o", crawl.out, cwd=PROJECT).finish()

    assert (result.exit, result.paths) == (0, ["/", "/books/1"])
