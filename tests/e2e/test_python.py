"""`crawl`, `acrawl` and the `Crawl` that they give."""

import asyncio
import os
import signal
import sys
import time
from pathlib import Path

import pytest
from support import library, page, status
from support.replies import PATIENCE

import crawlerproj
from crawlerproj.store.folder import Folder


def test_a_crawl_gives_its_pages_failures_and_report(serve, tmp_path, monkeypatch):
    books = ["/books/10", "/books/9"]
    routes = {"/": page("Home", *books, "/down"), "/down": status(500)}
    site = serve(routes | {path: page(path) for path in books})
    requested = []
    monkeypatch.chdir(tmp_path)

    result = crawlerproj.crawl(
        site.url(), requested.append, retries=0, extract={"title": "h1", "heading": "h1"}
    )
    monkeypatch.chdir(tmp_path.parent)

    assert sorted(requested) == sorted(site.urls("/", "/down", *books))
    assert (result.verdict, result.report["counts"]["collected"]) == ("incomplete", 3)
    assert result.urls == [p.url for p in result.pages] == site.urls("/", "/books/9", "/books/10")
    assert (len(result.pages), result.pages[-1].title) == (3, "/books/10")
    assert [p["depth"] for p in result.pages[1:]] == [1, 1]
    assert not hasattr(result.pages[0], "slots")
    assert [(f.url, f.reason, f.status) for f in result.failed] == [
        (site.url("/down"), "http_error", 500)
    ]
    frame = result.to_pandas()
    assert list(frame["heading"]) == list(frame["extract.title"]) == list(frame["title"])
    assert list(crawlerproj.open_crawl(result.folder).pages) == list(result.pages)
    down = result.to_pandas("urls").set_index("url").loc[site.url("/down")]
    assert (down["outcome"], down["reason"], down["status"]) == ("failed", "http_error", 500)
    assert [path.is_file() for path in result.export("xlsx,parquet")] == [True, True]

    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        result.to_pandas()


@pytest.mark.parametrize("call", [crawlerproj.crawl, crawlerproj.stream])
def test_invalid_options_raise_before_anything_starts(call, tmp_path):
    with pytest.raises(crawlerproj.UsageError, match=r"limt.*limit"):
        call("http://127.0.0.1:1/", limt=3, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_folder_in_use_raises_in_the_caller(serve, tmp_path):
    in_use = pytest.raises(crawlerproj.UsageError, match="in use")
    with Folder(tmp_path, lock=True, create=True), in_use:
        crawlerproj.crawl(serve({}).url(), out=tmp_path)


def test_an_error_in_on_url_stops_the_crawl_and_the_same_call_goes_on(serve, tmp_path):
    site = serve(library(5))
    gate = site.hold("/books/3")

    def on_url(url):
        if url.endswith("/books/3"):
            raise LookupError("mine")

    with pytest.raises(LookupError, match="mine"):
        crawlerproj.crawl(site.url(), on_url, out=tmp_path)
    assert crawlerproj.open_crawl(tmp_path).verdict == "interrupted"
    gate.open()

    assert len(crawlerproj.crawl(site.url(), out=tmp_path).pages) == 6
    assert site.fetched.count("/") == 1


def test_awaited_crawls_run_side_by_side_and_one_can_be_cancelled(serve, tmp_path):
    held, free = serve(library(2)), serve(library(3))
    gate = held.hold("/books/2")
    requested = []

    async def on_url(url):
        requested.append(url)

    async def main():
        waiting = asyncio.create_task(crawlerproj.acrawl(held.url(), out=tmp_path / "held"))
        result = await crawlerproj.acrawl(free.url(), on_url, out=tmp_path / "free")
        assert await asyncio.to_thread(gate.reached, PATIENCE)
        waiting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await waiting
        return result

    assert len(asyncio.run(main()).pages) == len(requested) == 4
    assert crawlerproj.open_crawl(tmp_path / "held").verdict == "interrupted"
    Folder(tmp_path / "held", lock=True).close()


SCRIPT = """
import sys, crawlerproj
assert "pydantic" not in sys.modules
import crawlerproj.api
assert "scrapy" not in sys.modules
crawlerproj.crawl({url!r}, out="out", headers={{"X-Key": "open" + "-sesame"}})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_script_needs_no_guard_and_its_crawl_keeps_secrets_and_dies_with_it(serve, crawl):
    site = serve(library(2))
    gate = site.hold("/books/2")
    # The crawl's process must not take this for the library of that name.
    script = crawl.folder / "scrapy.py"
    script.write_text(SCRIPT.format(url=site.url()))
    running = crawl.python(script)
    running.wait_at(gate)

    (child,) = _proc(running.pid, f"task/{running.pid}/children").split()
    assert "sesame" not in _proc(child, "cmdline") + _proc(child, "environ")
    os.kill(running.pid, signal.SIGKILL)
    result = running.finish()

    deadline = time.monotonic() + PATIENCE
    while _proc(child, "cmdline"):
        assert time.monotonic() < deadline, "the crawl outlived its caller"
        time.sleep(0.05)
    assert site.requests_for("/")[0].headers["X-Key"] == "open-sesame"
    assert not result.files_containing("sesame")
    assert result.stderr == ""


def _proc(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""
