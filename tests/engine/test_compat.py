"""Each undocumented call into Scrapy does what we rely on, in the installed version."""

import json
import subprocess
import sys

import pytest
from scrapy import Request, Spider
from scrapy.http import Headers, HtmlResponse, Response

from crawlerproj.engine.scrapy import compat

# A reactor can't restart, so one crawl in a process of its own notes what each call gives.
PROBE = """
import asyncio, json
from scrapy import Request, Spider, signals
from scrapy.commands.crawl import Command
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import IgnoreRequest
from crawlerproj.engine.scrapy import compat

seen, heard = {}, []

class Adding:
    async def process_spider_output(self, response, result):
        async for output in result:
            yield output + 1

class Pipeline:
    def process_item(self, item):
        seen["run_pipelines"] = item == {"a": 1}
        return item

def veto(request):
    raise IgnoreRequest

def note_error(failure):
    seen["report_spider_error"] = failure.type is KeyError

def note_download(request):
    heard.append(request.url)

async def callback(result, request):
    async def output():
        yield 1
    return output()

async def probe(crawler):
    with compat.holding_open(crawler):
        await asyncio.sleep(0.1)
        seen["is_running"] = compat.is_running(crawler)
        crawler.engine.pause()
        seen["is_paused"] = compat.is_paused(crawler)
        before = compat.has_requests(crawler)
        crawler.engine.crawl(Request("data:,b", callback=lambda response: None))
        seen["has_requests"] = not before and compat.has_requests(crawler)
        crawler.engine.unpause()
        crawler.signals.connect(note_download, signals.request_left_downloader)
        response = await crawler.engine.download_async(Request("data:,a"))
        seen["DirectDownloader"] = response.body == b"a" and "data:,a" in heard
        direct = await compat.download(crawler, asked := Request("data:,c"), is_watched=False)
        seen["download"] = direct.body == b"c" and direct.request is asked
        before = compat.has_receivers(crawler, signals.spider_error)
        crawler.signals.connect(note_error, signals.spider_error)
        seen["has_receivers"] = not before and compat.has_receivers(crawler, signals.spider_error)
        before = compat.is_vetoed(crawler, response.request)
        crawler.signals.connect(veto, signals.request_scheduled)
        seen["is_vetoed"] = not before and compat.is_vetoed(crawler, response.request)
        seen["spider_middlewares"] = isinstance(compat.spider_middlewares(crawler)[0], Adding)
        output = await compat.run_spider_middlewares(crawler, callback, response)
        seen["run_spider_middlewares"] = [it async for it in output] == [2]
        try:
            raise KeyError
        except KeyError:
            compat.report_spider_error(crawler, response)
        seen["has_pipelines"] = compat.has_pipelines(crawler)
        await compat.run_pipelines(crawler, {"a": 1}, response)
        before = compat.is_closing(crawler)
        closing = asyncio.create_task(crawler.engine.close_spider_async(reason="done"))
        await asyncio.sleep(0.1)
        seen["is_closing"] = not before and compat.is_closing(crawler)
        seen["holding_open"] = not closing.done()

class Probe(Spider):
    name = "probe"

    async def start(self):
        await probe(self.crawler)
        return
        yield

command = Command()
command.crawler_process = process = AsyncCrawlerProcess({
    "DOWNLOADER": compat.DirectDownloader,
    "SPIDER_MIDDLEWARES": {Adding: 2000},
    "ITEM_PIPELINES": {Pipeline: 1},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
})
command.settings = process.settings
crawler = compat.create_crawler(command, Probe)
seen["create_crawler"] = crawler.spidercls is Probe
process.crawl(crawler)
process.start()
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def seen():
    done = subprocess.run([sys.executable, "-c", PROBE], stdout=subprocess.PIPE, timeout=60)
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "name",
    [
        *("create_crawler", "is_running", "is_paused", "is_closing", "holding_open"),
        *("has_requests", "has_receivers", "is_vetoed", "DirectDownloader"),
        *("spider_middlewares", "run_spider_middlewares", "report_spider_error"),
        *("has_pipelines", "run_pipelines", "download"),
    ],
)
def test_a_call_into_a_running_engine(seen, name):
    assert seen[name] is True


@pytest.mark.parametrize("command", ["parse", "fetch", "shell"])
def test_is_inspecting(command, tmp_path):
    (tmp_path / "probe.py").write_text(
        "import os, scrapy\n"
        "from crawlerproj.engine.scrapy import compat\n"
        "SPIDER_MODULES = ['probe']\n"
        "class Probe(scrapy.Spider):\n"
        "    name = 'probe'\n"
        "    @classmethod\n"
        "    def update_settings(cls, settings):\n"
        "        os._exit(42 if compat.is_inspecting(cls) else 1)\n"
    )
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = probe\n")
    arguments = ["-m", "scrapy", command, "--spider", "probe", (tmp_path / "probe.py").as_uri()]

    assert subprocess.run([sys.executable, *arguments], cwd=tmp_path, timeout=60).returncode == 42
    assert not compat.is_inspecting(Spider)


def test_callback_output():
    results = (None, {"a": 1}, [1, 2])

    assert [list(compat.callback_output(it)) for it in results] == [[], [{"a": 1}], [1, 2]]


def test_response_class():
    html, png = (Headers({"Content-Type": it}) for it in ("text/html", "image/png"))

    assert compat.response_class("http://a.test/", html, b"<p>") is HtmlResponse
    assert compat.response_class("http://a.test/", png, b"\x89PNG\r\n\x1a\n\0\1") is Response


def test_cookie_jar():
    jar, request = compat.CookieJar(), Request("http://a.test/")
    [cookie] = jar.make_cookies(Response(request.url, headers={"Set-Cookie": "a=1"}), request)
    jar.set_cookie(cookie)
    jar.add_cookie_header(request)

    assert request.headers["Cookie"] == b"a=1"


def test_sitemap():
    sitemap = compat.Sitemap(b"<urlset><url><loc>http://a.test/</loc></url></urlset>")

    assert (sitemap.type, list(sitemap)) == ("urlset", [{"loc": "http://a.test/"}])
