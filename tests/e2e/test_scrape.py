"""One page with no folder: from Python, from the command line, and in warm workers."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from itertools import pairwise

import pytest
from support import Reply, page, redirect, status
from support.replies import PATIENCE
from support.service import eventually

import crawlerproj
from crawlerproj import CrawlError, UsageError
from crawlerproj.api import ScrapePool, pool, workers

posix = pytest.mark.skipif(sys.platform == "win32", reason="It sends signals.")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The working and the temporary folder, in which no scrape may leave anything."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.chdir(tmp_path)
    yield
    assert not list(tmp_path.iterdir())


def robots(rules):
    return Reply(f"User-agent: *\n{rules}\n", content_type="text/plain")


def in_pool(test, size=1):
    async def run():
        async with asyncio.timeout(PATIENCE), ScrapePool(size) as scrapes:
            await test(scrapes)

    asyncio.run(run())


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False)
    return state.stdout.strip()[:1] in (b"", b"Z")


def test_python_gives_the_page_that_a_url_leads_to(serve):
    site = serve({"/old": redirect("/"), "/": page("Home", "/next")})
    found = crawlerproj.scrape(site.url("/old"), extract={"heading": "h1"})
    assert (found.url, found.extract) == (site.url(), {"heading": "Home"})
    assert site.fetched == ["/old", "/"]


def test_the_command_prints_markdown_or_json_or_why_there_is_no_page(serve):
    site = serve({"/": page("Home")})

    def scrape(*arguments):
        command = [sys.executable, "-m", "crawlerproj", "scrape", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    plain, missing = scrape(site.url()), scrape(site.url("/gone"))
    assert plain.stdout.startswith("# Home\n")
    assert (plain.returncode, plain.stderr) == (0, "")
    assert json.loads(scrape(site.url(), "--json").stdout)["markdown"] + "\n" == plain.stdout
    assert (missing.returncode, missing.stdout) == (1, "")
    assert "status 404" in missing.stderr


@pytest.mark.parametrize(
    ("urls", "options", "message"),
    [
        (["localhost/a", "localhost/b"], {}, "scrape takes one URL"),
        ("localhost", {"out": "kept"}, "out is for a crawl"),
        ("localhost", {"max_depth": 2}, "depth is for a crawl"),
        ("localhost", {"render": "never", "render_wait": 1}, "render_wait needs a browser"),
    ],
)
def test_what_a_scrape_cannot_do_is_refused(urls, options, message):
    with pytest.raises(UsageError, match=message):
        crawlerproj.scrape(urls, **options)


def test_a_warm_worker_keeps_the_rules_and_nothing_of_its_last_caller(serve):
    home = Reply(page("Home"), headers={"Set-Cookie": "earned=1", "ETag": '"1"'})
    site = serve({"/": home, "/secret": page("Secret"), "/robots.txt": robots("Disallow: /sec")})

    async def test(scrapes):
        signed_in = site.url().replace("//", "//ann:word@")
        await scrapes.scrape(signed_in, headers={"X-Token": "t"}, cookies={"given": "1"})
        pids = scrapes.pids
        assert (await scrapes.scrape(site.url())).title == "Home"
        with pytest.raises(CrawlError, match=r"robots\.txt"):
            await scrapes.scrape(site.url("/secret"))
        with pytest.raises(CrawlError, match="private"):
            await scrapes.scrape(site.url(), allow_private=False)
        site.routes["/robots.txt"] = status(404)
        assert (await scrapes.scrape(site.url("/secret"))).title == "Secret"
        assert scrapes.pids == pids

    in_pool(test)
    first, second = (it.headers for it in site.requests_for("/"))
    assert all(name in first for name in ("X-Token", "Cookie", "Authorization"))
    assert not any(it in second for it in ("X-Token", "Cookie", "Authorization", "If-None-Match"))


def test_scrapes_share_their_hosts_pace(serve):
    site = serve({"*": page("Any"), "/busy": status(429, {"Retry-After": "1"})})

    async def test(scrapes):
        await asyncio.gather(*(scrapes.scrape(site.url()) for _ in range(2)))
        assert len(scrapes.pids) == 2
        site.requests.clear()
        await asyncio.gather(*(scrapes.scrape(site.url(), delay=0.3) for _ in range(4)))
        times = sorted(it.time for it in site.requests)
        assert len(times) == 8
        assert min(b - a for a, b in pairwise(times)) > 0.1  # A busy machine sends some late.
        with pytest.raises(CrawlError, match="429"):
            await scrapes.scrape(site.url("/busy"), retries=0)
        await scrapes.scrape(site.url(), robots=False)
        assert site.requests[-1].time - site.requests[-2].time >= 1

    in_pool(test, size=3)


@posix
def test_a_worker_that_dies_hangs_or_grows_is_replaced(serve, monkeypatch):
    site = serve({"/": page("Home"), "/held": page("Held")})
    site.hold("/held")
    seen = []

    async def held(scrapes, how, **options):
        before = len(site.requests_for("/held"))
        scraping = asyncio.create_task(scrapes.scrape(site.url("/held"), **options))
        await asyncio.to_thread(eventually, lambda: len(site.requests_for("/held")) > before)
        seen.extend(scrapes.pids)
        os.kill(seen[-1], how)
        await scraping

    async def test(scrapes):
        with pytest.raises(CrawlError, match="process died"):
            await held(scrapes, signal.SIGKILL)
        await scrapes.scrape(site.url())
        with monkeypatch.context() as patch:
            patch.setattr(pool, "GRACE", 0)
            with pytest.raises(pool.ScrapeTimeout):
                await held(scrapes, signal.SIGSTOP, max_time=2)
        await scrapes.scrape(site.url())
        seen.extend(scrapes.pids)
        os.kill(seen[-1], signal.SIGKILL)  # While it is idle, which no caller notices.
        monkeypatch.setattr(workers, "MOST_GROWTH", 0)
        assert (await scrapes.scrape(site.url())).title == "Home"
        assert scrapes.pids == []

    in_pool(test)
    assert len(set(seen)) == 3
    assert all(map(is_gone, seen))


@posix
def test_no_worker_outlives_an_owner_that_is_killed(serve):
    program = """
import asyncio, os, sys
from crawlerproj.api import ScrapePool
async def main():
    pool = ScrapePool()
    await pool.scrape(sys.argv[1])
    print(*pool.pids, flush=True)
    os.kill(os.getpid(), 9)
asyncio.run(main())
"""
    command = [sys.executable, "-c", program, serve({"/": page("Home")}).url()]
    pid = int(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    assert eventually(lambda: is_gone(pid), "the worker to end")


def test_a_scrape_that_waits_for_its_turn_ends_when_its_time_is_up(serve):
    site = serve({"/": page("Home")})

    async def test(scrapes):
        await scrapes.scrape(site.url(), robots=False, delay=3600)
        began = time.time()
        with pytest.raises(CrawlError, match="budget"):
            await scrapes.scrape(site.url(), max_time=0.3)
        assert all(it.time < began for it in site.requests)

    in_pool(test)
