"""Settings, media pipelines, `parse_page` and other spiders work as a Scrapy user expects."""

import gzip
import io
import itertools
import json

import pytest
from PIL import Image
from support import Reply, in_turn, library, page, redirect, slowly, status
from support.results import read_json_lines

PDF = Reply(b"%PDF-1.4 whole", content_type="application/pdf")


def items(project, field):
    found = read_json_lines(project.folder / "items.jsonl")
    return [item[field] for item in found if field in item]


def spider(body):
    return f"class Mine(SiteSpider):\n    name = 'mine'\n{body}"


def test_settings_from_every_place_are_adopted(serve, project):
    site = serve(library(1) | {"/books/1": page("One", "/deep")})
    code = spider("    custom_settings = {'DOWNLOAD_DELAY': 0.3}")
    project.write(code, USER_AGENT="shop/1", AUTOTHROTTLE_ENABLED=True)

    result = project.crawl("mine", site, "-s", "DEPTH_LIMIT=1")

    assert {request.headers["User-Agent"] for request in site.requests} == {"shop/1"}
    assert site.requests[-1].time - site.requests[-2].time >= 0.25
    assert result.fate(site.url("/deep")) == "skipped/depth"
    assert "Using the setting DOWNLOAD_DELAY" in result.stderr
    assert "WARNING: The setting AUTOTHROTTLE_ENABLED has no effect" in result.stderr


def test_media_pipelines_finish_under_the_crawls_rules_after_the_limit(serve, project):
    Image.new("RGB", (4, 4)).save(png := io.BytesIO(), "PNG")
    cdn = serve(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /no", content_type="text/plain"),
            "/moved.pdf": slowly(0.3, PDF),
            "/a.png": Reply(png.getvalue(), content_type="image/png"),
        }
    )
    zipped = Reply(gzip.compress(PDF.body), 200, {"Content-Encoding": "gzip"}, "application/pdf")
    files = {
        "/a.pdf": in_turn(status(503), zipped),
        "/b.pdf": redirect(cdn.url("/moved.pdf")),
        "/big.pdf": Reply(b"x" * 9000, content_type="application/pdf"),
    }
    site = serve(library(3) | files)
    urls = [*site.urls(*files), cdn.url("/no.pdf")]
    project.write(
        spider(f"""
    def parse_page(self, response, record):
        if record["depth"]:
            yield {{"file_urls": {urls}, "image_urls": {cdn.urls("/a.png")}}}
"""),
        ITEM_PIPELINES={
            "scrapy.pipelines.files.FilesPipeline": 1,
            "scrapy.pipelines.images.ImagesPipeline": 2,
        },
        FILES_STORE="files",
        IMAGES_STORE="images",
        MEDIA_ALLOW_REDIRECTS=True,
    )
    secrets = {"headers": json.dumps({"X-Key": "secret"}), "cookies": json.dumps({"id": "secret"})}

    result = project.crawl("mine", site, limit=2, max_bytes=5000, delay=0.1, **secrets)

    assert (result.exit, len(result.records)) == (0, 2)
    assert [it.read_bytes() for it in project.folder.glob("files/full/*")] == [PDF.body] * 2
    assert len(list(project.folder.glob("images/full/*"))) == 1
    assert [it.path for it in cdn.requests] == ["/robots.txt", "/moved.pdf", "/a.png"]
    assert not any("secret" in str(request.headers) for request in cdn.requests)
    assert site.requests_for("/b.pdf")[0].headers["X-Key"] == "secret"
    times = [request.time for request in site.requests if request.path in files]
    assert all(later - earlier > 0.05 for earlier, later in itertools.pairwise(times))


def test_a_downloader_middleware_may_download_while_it_holds_up_a_request(serve, project):
    site = serve(library(1) | {"/token": Reply("abc", content_type="text/plain")})
    code = """
    class Token:
        @classmethod
        def from_crawler(cls, crawler):
            cls.crawler = crawler
            return cls()

        async def process_request(self, request):
            if not request.url.endswith("/token"):
                url = "/".join(request.url.split("/")[:3]) + "/token"
                answer = await self.crawler.engine.download_async(Request(url))
                request.headers["X-Token"] = answer.text
    """
    project.write(code, DOWNLOADER_MIDDLEWARES={"shop.Token": 500})

    project.crawl("site", site, concurrency=1)

    assert site.requests_for("/books/1")[0].headers["X-Token"] == "abc"


@pytest.mark.parametrize(
    ("prefix", "verb"), [("", "yield"), ("async ", "yield"), ("", "return"), ("async ", "return")]
)
def test_parse_page_gives_items_that_take_no_pages_place(serve, project, prefix, verb):
    site = serve(library(1))
    project.write(
        spider(f"""
    {prefix}def parse_page(self, response, record):
        record["heading"] = response.css("h1::text").get()
        {verb} record
""")
    )

    result = project.crawl("mine", site, "-O", "items.jsonl")

    assert items(project, "heading") == ["Library", "Book /books/1"]
    assert ["heading" in record for record in result.records] == [False, False]


HEADINGS = spider("""
    def parse_page(self, response, record):
        yield {"heading": response.css("h1::text").get()}
        if record["depth"] == 0:
            raise KeyError("mine")
""")


def test_parse_page_has_the_body_after_a_304_and_its_exception_costs_no_page(serve, project):
    site = serve({"/": in_turn(Reply(page("Home"), headers={"ETag": '"1"'}), Reply(status=304))})
    project.write(HEADINGS)
    project.crawl("mine", site)

    result = project.crawl("mine", site, "-O", "items.jsonl")

    assert site.requests_for("/")[1].headers["If-None-Match"] == '"1"'
    assert (result.paths, items(project, "heading")) == (["/"], ["Home"])
    assert "KeyError: 'mine'" in result.stderr


def test_parse_page_sees_the_pages_from_before_a_resume(serve, project):
    site = serve(library(1))
    project.write(HEADINGS)
    gate = site.hold("/books/1")
    project.start("crawl", "mine", urls=site.url(), out="out").kill_at(gate)

    project.crawl("mine", site, "-O", "items.jsonl")

    assert items(project, "heading") == ["Library", "Book /books/1"]
    assert site.fetched.count("/") == 1


def test_parse_pages_requests_are_links_unless_they_have_a_callback(serve, project):
    api = slowly(0.5, Reply('{"next": "/late"}', content_type="application/json"))
    pages = {"/": page("Home"), "/more": page("More"), "/late": page("Late")}
    site = serve(pages | {"/old": redirect("/api"), "/api": api})
    project.write(
        spider("""
    def parse_page(self, response, record):
        yield response.follow("/more")
        yield response.follow("/old", self.parse_api)

    def parse_api(self, response):
        yield response.json()
        yield response.follow(response.json()["next"])
        yield response.follow("/excluded")
""")
    )

    result = project.crawl("mine", site, "-O", "items.jsonl", exclude="/excluded")

    assert (result.paths, items(project, "next")) == (["/", "/late", "/more"], ["/late"])
    assert result.fate(site.url("/excluded")) == "skipped/exclude"


def test_our_components_serve_a_crawl_spider_or_say_why_not(serve, project):
    site = serve(library(5))
    links = ("/a", "/a?utm_source=x", "/a?sid2=1", *(f"/books/{n}" for n in range(1, 6)))
    site.routes |= {"/": page("Home", *links), "/a": page("A", "/books/1", "/")}
    formats = ("Json", "JsonLines", "Csv", "Markdown", "Text", "Html", "Urls")
    project.write(
        f"""
        from scrapy.linkextractors import LinkExtractor
        from scrapy.spiders import CrawlSpider, Rule

        class Plain(CrawlSpider):
            name, start_urls = "plain", {site.urls("/")}
            rules = [Rule(LinkExtractor(), "parse_item", follow=True)]

            def parse_item(self, response):
                yield crawlerproj.read(response)
                if response.url.endswith("/a"):
                    yield {{"price": 3}}
        """,
        SPIDER_MIDDLEWARES={
            "crawlerproj.middlewares.dedup.DedupMiddleware": 110,
            "crawlerproj.middlewares.prefix_budget.PrefixBudgetMiddleware": 100,
        },
        ITEM_PIPELINES={f"crawlerproj.pipelines.formats.{it}Pipeline": 900 for it in formats},
        DOWNLOADER_MIDDLEWARES={"crawlerproj.middlewares.cache.CacheMiddleware": 380},
        CRAWLERPROJ_OPTIONS={"out": "out", "prefix_budget": 2, "ignore_params": ["sid2"]},
    )

    result = project.scrapy("crawl", "plain")

    assert sorted(site.fetched) == ["/", "/a", "/books/1", "/books/2"]
    assert [it.get("title") for it in result.records] == [
        "A",
        None,
        "Book /books/1",
        "Book /books/2",
    ]
    for name in ("pages.json", "pages.csv", "context.md", "pages.txt"):
        assert "This page is about A." in result.text(name)
    assert result.text("urls.txt").split() == site.urls("/a", "/a", "/books/1", "/books/2")
    assert len(list(result.out.glob("html/*"))) == 3
    assert "WARNING: Disabled crawlerproj.middlewares.cache.CacheMiddleware" in result.stderr
    assert "Traceback" not in result.output

    ours = project.scrapy("crawl", "site", urls=site.url(), out="ours")

    assert len(read_json_lines(project.folder / "ours/pages.jsonl")) == 7
    assert (ours.exit, "Traceback" in ours.output) == (0, False)


def test_an_item_without_any_url_is_written_too(project):
    project.write(
        """
        class Plain(scrapy.Spider):
            name = "plain"

            async def start(self):
                yield {"markdown": "No page."}
        """,
        ITEM_PIPELINES={"crawlerproj.pipelines.formats.MarkdownPipeline": 900},
    )

    project.scrapy("crawl", "plain")

    assert "No page." in (project.folder / "crawls/plain/context.md").read_text()
