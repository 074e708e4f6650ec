"""One crawl of several hosts: none holds up another."""

import pytest
from support import Gate, library, page, slowly, status

_WITH_FEW_FILES = """
import resource, sys
from crawlerproj.cli.main import main
resource.setrlimit(resource.RLIMIT_NOFILE, (40, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
sys.exit(main())
"""


@pytest.fixture
def quick(serve):
    """It gives the others a head start, and its last page is a gate."""
    routes = library(30, "/quick/")
    return serve({**routes, "/": slowly(0.5, routes["/"])})


def test_hosts_that_do_not_answer_leave_places_for_the_others(serve, crawl, quick):
    stuck = Gate(lambda request: page(f"Late {request.path}"))
    homes = [page(name, *(f"/{name}/{number}" for number in range(20))) for name in "ab"]
    slow = [serve({"/": home, "*": stuck}) for home in homes]
    last = quick.hold("/quick/30")
    seeds = " ".join(site.url() for site in (*slow, quick))

    running = crawl.start_scrapy(seeds, "-s", "CONCURRENT_REQUESTS=16", concurrency=16)
    running.wait_at(last)
    asked_of_slow = sum(len(site.fetched) - 1 for site in slow)
    last.open()
    stuck.open()

    assert 2 <= asked_of_slow < 16
    assert len(running.finish().records) == 31 + 2 * 21


def test_a_host_that_asks_for_a_long_wait_pauses_only_itself(serve, crawl, quick):
    limited = serve({"/": library(20)["/"], "*": status(429, {"Retry-After": "300"})})
    last = quick.hold("/quick/30")

    crawl.start([limited.url(), quick.url()], concurrency=2).wait_at(last)

    assert len(limited.fetched) <= 3


@pytest.mark.parametrize("limit_counts", ["collected", "processed"])
def test_paused_hosts_do_not_keep_the_others_from_the_limit(serve, crawl, quick, limit_counts):
    later = status(429, {"Retry-After": "300"})
    homes = [page(name, *(f"/{name}/{number}" for number in range(20))) for name in "abcd"]
    limited = [serve({"/": home, "*": slowly(0.2, later)}) for home in homes]

    result = crawl([site.url() for site in (*limited, quick)], limit=25, limit_counts=limit_counts)

    assert len(result.records) == 25


def test_a_host_takes_the_places_that_others_have_left(serve, crawl):
    brief = [serve({"/": slowly(1, page(f"Brief {number}"))}) for number in range(2)]
    site = serve(library(10))
    site.hold("/books/1")
    last = site.hold("/books/10")
    seeds = " ".join(each.url() for each in (*brief, site))

    crawl.start_scrapy(seeds, "-s", "CONCURRENT_REQUESTS=4", timeout=100).wait_at(last)

    assert len(site.fetched) == 11


def test_many_hosts_do_not_run_out_of_file_descriptors(serve, crawl):
    seeds = [serve({"/": page(f"Host {number}")}).url() for number in range(50)]

    running = crawl.python("-c", _WITH_FEW_FILES, "crawl", *seeds, "--out", crawl.out)

    assert len(running.finish().records) == 50
