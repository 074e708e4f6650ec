"""The short cuts that requests take don't bypass a project's own components."""

import json
from pathlib import Path

import pytest
from support import library


@pytest.fixture
def site(serve, crawl):
    crawl.env["PYTHONPATH"] = str(Path(__file__).parent)
    return serve(library(2))


def test_a_start_middleware_sees_every_page_request(site, crawl):
    middlewares = json.dumps({"user_hooks.TagRequests": 500})

    crawl.scrapy(site.url(), "-s", f"SPIDER_MIDDLEWARES={middlewares}", robots=False)

    assert [request.headers["X-Tag"] for request in site.requests] == ["seen"] * 3


def test_an_extension_gets_the_downloaders_signals(site, crawl):
    extensions = json.dumps({"user_hooks.PrintDownloads": 500})

    result = crawl.scrapy(site.url(), "-s", f"EXTENSIONS={extensions}")

    said = [line.split() for line in result.stdout.splitlines()]
    heard = [words[0] for words in said if words[1:] == [site.url("/books/1")]]
    assert heard == ["reached", "downloaded", "left"]


def test_requests_do_not_pile_up_while_the_engine_is_paused(site, crawl):
    extensions = json.dumps({"user_hooks.PauseOnce": 500})

    crawl.scrapy(site.url(), "-s", f"EXTENSIONS={extensions}", delay=0.3)

    home, first, second = (request.time for request in site.requests[1:])
    assert first - home >= 1
    assert second - first >= 0.2
