"""However a crawl was stopped, the same command goes on and loses nothing."""

import random
import signal
from collections import Counter

import pytest
from support import library, page, slowly
from support.crawling import COMMIT_WINDOW

CHAPTERS = [f"/chapter/{number}" for number in range(1, 61)]


def book():
    """Each chapter links to the next alone, so one lost link loses the rest of the book."""
    return {
        path: page(path, *CHAPTERS[number : number + 1])
        for number, path in enumerate(["/", *CHAPTERS])
    }


def repeated(site):
    return [path for path, times in Counter(site.fetched).items() if times > 1]


def kill_at(crawl, site, path, **options):
    gate = site.hold(path)
    crawl.start(site.url(), **options).kill_at(gate)


def stop_at(crawl, site, path, signum, **options):
    gate = site.hold(path)
    running = crawl.start(site.url(), **options)
    running.wait_at(gate)
    running.send(signum)
    # The gate stays shut: a stop must not wait for a page that may never come.
    stopped = running.finish()
    gate.open()
    return stopped


def test_a_crawl_killed_twice_writes_the_same_files_as_an_unbroken_one(serve, crawl):
    site = serve(book())
    unbroken = crawl(site.url(), out="unbroken")
    site.requests.clear()
    kill_at(crawl, site, "/chapter/20")
    kill_at(crawl, site, "/chapter/40")

    resumed = crawl(site.url())

    assert resumed.verdict == "complete"
    assert resumed.rows == unbroken.rows
    assert resumed.text("context.md") == unbroken.text("context.md")
    assert repeated(site) == ["/chapter/20", "/chapter/40"]


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_a_signal_interrupts_and_only_the_page_in_flight_is_repeated(serve, crawl, signum):
    site = serve(book())

    stopped = stop_at(crawl, site, "/chapter/30", signum, timeout=600)

    assert (stopped.exit, stopped.verdict) == (130, "interrupted")
    assert stopped.fate(site.url("/chapter/30")) == "queued"
    assert "Traceback" not in stopped.output
    assert crawl(site.url(), timeout=600).paths == ["/", *CHAPTERS]
    assert repeated(site) == ["/chapter/30"]


def test_a_limit_stays_exact_across_a_kill(serve, crawl):
    site = serve(library(80))
    kill_at(crawl, site, "/books/40", limit=51, concurrency=2)

    resumed = crawl(site.url(), limit=51, concurrency=2)

    assert resumed.paths == ["/", *(f"/books/{number}" for number in range(1, 51))]


def test_a_full_disk_fails_the_crawl_and_the_same_command_goes_on(serve, crawl):
    # Random text, because the ledger compresses pages.
    noise = random.Random(0)
    filled = {path: page(path, body=noise.randbytes(20_000).hex(" ", 4)) for path in CHAPTERS}
    filled[CHAPTERS[0]] = slowly(COMMIT_WINDOW, filled[CHAPTERS[0]])
    site = serve({"/": page("Home", *filled), **filled})

    full = crawl(site.url(), concurrency=2, largest_file=1_000_000)

    assert full.exit == 1
    assert "Traceback" not in full.output
    assert crawl(site.url(), concurrency=2).paths == ["/", *CHAPTERS]
    assert len(site.requests_for("/")) == 1


def test_resuming_with_another_scope_is_refused_until_fresh(serve, crawl):
    site = serve(book())
    stop_at(crawl, site, "/chapter/10", signal.SIGINT)
    site.requests.clear()

    refused = crawl(site.url(), exclude=["/chapter/3"])

    assert (refused.exit, site.requests) == (2, [])
    assert all(word in refused.output for word in ("exclude", "/chapter/3", "fresh"))
    assert crawl(site.url(), exclude=["/chapter/3"], fresh=True).paths == ["/", *CHAPTERS[:2]]


def test_resuming_may_change_the_pace_and_the_formats(serve, crawl):
    site = serve(book())
    stop_at(crawl, site, "/chapter/10", signal.SIGINT)

    resumed = crawl(site.url(), concurrency=1, timeout=10, formats=["urls"])

    assert resumed.text("urls.txt").split() == site.urls("/", *CHAPTERS)
    assert len(site.requests_for("/")) == 1
