"""`scrapy crawl site -a …` is the same crawler."""

import signal

from support import library, status
from support.results import read_json_lines


def test_string_arguments_set_options_and_a_feed_gets_the_same_records(serve, crawl):
    site = serve(library(9))
    feed = crawl.folder / "items.jsonl"

    result = crawl.scrapy(
        " ".join(site.urls("/", "/books/9")),
        *("-O", feed),
        exclude="/books/1,/books/2",
        formats='["jsonl", "urls"]',
        robots="false",
        limit=4,
    )

    assert (result.exit, result.paths) == (0, ["/", "/books/3", "/books/4", "/books/9"])
    assert sorted(read_json_lines(feed), key=lambda item: item["url"]) == result.records
    assert site.requests_for("/robots.txt") == []


def test_no_page_exits_with_1(serve, crawl):
    result = crawl.scrapy(serve({}).url())

    assert (result.exit, result.verdict) == (1, "failed")


def test_an_unknown_argument_exits_with_2_and_names_the_nearest(serve, crawl):
    site = serve(library(1))

    result = crawl.scrapy(site.url(), limt=3)

    assert (result.exit, site.requests) == (2, [])
    assert "limit" in result.output
    assert "Traceback" not in result.output


def test_a_strict_incomplete_crawl_exits_with_3(serve, crawl):
    site = serve(library(1) | {"/books/1": status(500)})

    assert crawl.scrapy(site.url(), strict="true", retries=0).exit == 3


def test_ctrl_c_exits_with_130_and_the_resumed_feed_has_every_page_once(serve, crawl):
    site = serve(library(40))
    feed = crawl.folder / "items.jsonl"
    gate = site.hold("/books/30")
    running = crawl.start_scrapy(site.url(), "-O", feed, concurrency=2)
    running.wait_at(gate)
    running.send(signal.SIGINT)
    assert running.finish().exit == 130
    gate.open()

    resumed = crawl.scrapy(site.url(), "-O", feed, concurrency=2)

    assert sorted(item["url"] for item in read_json_lines(feed)) == sorted(site.urls(*site.routes))
    assert (resumed.exit, len(resumed.records)) == (0, 41)
    assert len(site.requests_for("/")) == 1
