"""`stream` and `crawlerproj crawl --stream`."""

import asyncio
import json
import signal
import subprocess
import sys
import time

from support import library, page
from support.replies import PATIENCE

import crawlerproj

PAGES = 400
MOST_AHEAD = 64 + 16 * 8 + 8  # In the pipelines, waiting for their turn, and in flight.


def wait_until_stalled(site):
    deadline = time.monotonic() + PATIENCE
    count = 0
    while count < 64 or count != len(site.fetched):
        assert time.monotonic() < deadline
        count = len(site.fetched)
        time.sleep(0.5)


def test_a_stream_waits_for_its_loop_and_yields_every_page_once_resumed(serve, tmp_path):
    site = serve(library(PAGES))

    pages = crawlerproj.stream(site.url(), out=tmp_path, traps=False)
    for first in pages:
        assert first.title == "Library"
        wait_until_stalled(site)
        break
    assert len(site.fetched) <= MOST_AHEAD
    assert pages.crawl.verdict == "interrupted"

    again = crawlerproj.stream(site.url(), out=tmp_path, traps=False)
    streamed = {page.url: page for page in again}
    assert len(streamed) == PAGES + 1
    assert streamed == {page.url: page for page in again.crawl.pages}
    assert (again.crawl.verdict, site.fetched.count("/")) == ("complete", 1)


def test_leaving_an_async_loop_frees_the_folder_and_keeps_the_untaken_pages(serve, tmp_path):
    site = serve(library(3))

    async def main():
        async for _ in crawlerproj.stream(site.url(), out=tmp_path, limit=3):
            break
        assert crawlerproj.open_crawl(tmp_path).report["verdict"] == "interrupted"
        return [page.url async for page in crawlerproj.stream(site.url(), out=tmp_path, limit=3)]

    assert asyncio.run(main()) == site.urls("/", "/books/1", "/books/2")


def test_a_script_that_abandons_a_stream_still_exits(serve, crawl):
    site = serve(library(100))
    code = f"import crawlerproj; pages = crawlerproj.stream({site.url()!r}, out='out'); next(pages)"

    result = crawl.python("-c", code).finish()

    assert (result.exit, result.stderr, result.verdict) == (0, "", "interrupted")


def test_standard_output_holds_only_the_records(serve, crawl):
    site = serve(library(3))

    result = crawl.command("crawl", site.url(), "--stream", "--out", crawl.out)

    assert [json.loads(line) for line in result.stdout.splitlines()] == result.records
    assert (result.exit, len(result.records)) == (0, 4)
    assert "Complete: 4 pages" in result.stderr


def test_a_stalled_reader_can_be_interrupted_and_a_closed_pipe_stops_quietly(serve, crawl):
    long_pages = {f"/books/{n}": page(f"Book {n}", body="word " * 2000) for n in range(1, PAGES)}
    site = serve(library(PAGES) | long_pages)
    command = [sys.executable, "-m", "crawlerproj", "crawl", site.url(), "--stream", "--no-traps"]

    def run(act):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*command, "-o", "out"], cwd=crawl.folder, **pipes) as process:
            try:
                assert json.loads(process.stdout.readline())["title"] == "Library"
                act(process)
                return process.wait(PATIENCE), process.stderr.read()
            finally:
                process.kill()

    def interrupt(process):
        wait_until_stalled(site)
        process.send_signal(signal.SIGINT)

    assert run(interrupt)[0] == 130
    status, errors = run(lambda process: process.stdout.close())
    assert (status, [line.split()[0] for line in errors.splitlines()]) == (0, ["Resuming"])
    assert crawlerproj.open_crawl(crawl.out).verdict == "interrupted"
    assert len(site.fetched) < PAGES
