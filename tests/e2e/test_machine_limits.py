"""Crawls with slow name servers, few open files or little memory. No name server is asked."""

import signal
import sys
import textwrap

import pytest
from support import Reply, in_turn, library, page

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's limits")

_PROGRAM = """
import errno, os, resource, socket, sys, threading, time
from crawlerproj.engine.fetch import look_ups
look_ups.SHORTAGE_PATIENCE = 1.0

def getaddrinfo(host, port, *arguments, **keywords):
    os.write(2, f"[looked up {{host}}]".encode())
    if host.startswith("hanging"):
        threading.Event().wait()
    if host.startswith("unknown"):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    time.sleep(0.5 * host.startswith("slow"))
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

socket.getaddrinfo = getaddrinfo
{setup}
from crawlerproj.cli.main import main
sys.exit(main())
"""
_REFUSING_SOCKETS = """
import aiohappyeyeballs
connect, refusals = aiohappyeyeballs.start_connection, iter(range({times}))
async def start_connection(*arguments, **keywords):
    if next(refusals, None) is not None:
        raise OSError(errno.{name}, os.strerror(errno.{name}))
    return await connect(*arguments, **keywords)
aiohappyeyeballs.start_connection = start_connection
"""
_OUT_OF_MEMORY = """
import importlib
def fail(*arguments, **keywords):
    raise MemoryError
*path, name = {target!r}.split(".")
owner = importlib.import_module({module!r})
setattr(getattr(owner, path[0]) if path else owner, name, fail)
"""


@pytest.fixture
def start(crawl):
    def start(urls, *flags, setup=""):
        program = _PROGRAM.format(setup=textwrap.dedent(setup))
        return crawl.python("-c", program, "crawl", *urls, "--out", crawl.out, *flags)

    return start


@pytest.fixture
def site(serve):
    """It has a page of its own for each name that it is asked by."""
    return serve({"/": lambda request: page(request.headers["Host"])})


def named(site, prefix, count):
    return [f"http://{prefix}-{number}.test:{site.port}/" for number in range(count)]


def few_files(count):
    return f"resource.setrlimit(resource.RLIMIT_NOFILE, ({count}, {count}))"


def assert_stopped_clearly(result, words):
    assert result.exit == 1
    assert words in result.output
    assert "same command" in result.output
    assert "Traceback" not in result.output


def test_each_name_is_looked_up_once(site, start):
    healthy, dead = named(site, "healthy", 3), named(site, "unknown", 3)

    result = start(dead + healthy).finish()

    assert sorted(result.urls) == healthy
    assert {result.fate(url) for url in dead} == {"failed/connection"}
    assert "no address found" in result.rows[dead[0]]["detail"]
    assert result.stderr.count("[looked up ") == 6


def test_hanging_look_ups_take_no_places_and_do_not_hold_up_the_exit(site, start):
    last = site.hold("/")
    one_place = """
    from crawlerproj.engine.scrapy import settings
    settings._DEFAULTS["CONCURRENT_REQUESTS"] = 1
    """
    urls = named(site, "hanging", 20) + named(site, "healthy", 1)

    running = start(urls, "--timeout", "600", setup=one_place)
    running.wait_at(last)
    running.send(signal.SIGINT)
    result = running.finish()

    assert (result.exit, "Traceback" in result.output) == (130, False)
    assert {result.fate(url) for url in urls} == {"queued"}


def test_a_look_up_that_outlasts_the_timeout_fails_only_its_host(site, start):
    (dead,), healthy = named(site, "hanging", 1), named(site, "healthy", 1)

    result = start([dead, *healthy], "--timeout", "2", "--retries", "0").finish()

    assert (result.urls, result.fate(dead)) == (healthy, "failed/connection")


def test_waiting_for_a_look_up_does_not_count_against_the_timeout(site, start):
    urls = named(site, "slow", 6)
    one_at_a_time = "from crawlerproj.engine import limits; limits._MOST_LOOK_UPS = 1"

    result = start(urls, "--timeout", "2", "--retries", "0", setup=one_at_a_time).finish()

    assert sorted(result.urls) == urls


def test_more_hosts_than_open_files_lose_no_page(site, start):
    urls = named(site, "healthy", 150)

    result = start(urls, "--retries", "0", setup=few_files(100)).finish()

    assert set(result.urls) == set(urls)


@pytest.mark.parametrize("name", ["EMFILE", "ENFILE", "ENOBUFS", "ENOMEM"])
def test_a_brief_shortage_of_sockets_costs_no_try(site, start, name):
    setup = _REFUSING_SOCKETS.format(name=name, times=2)

    assert start([site.url()], "--retries", "0", setup=setup).finish().urls == [site.url()]


def test_a_lasting_shortage_of_sockets_stops_the_crawl_and_blames_no_host(site, start):
    setup = _REFUSING_SOCKETS.format(name="EMFILE", times=10**9)

    assert_stopped_clearly(start([site.url()], setup=setup).finish(), "ulimit -n")
    assert start([site.url()]).finish().urls == [site.url()]


@pytest.mark.parametrize(
    ("module", "target"),
    [
        ("crawlerproj.engine.fetch.decompress", "Inflater.feed"),
        ("crawlerproj.engine.parse.worker", "parse_body"),
        ("crawlerproj.engine.fetch.robots", "Origins.load"),
        ("crawlerproj.engine.run", "finalize_run"),
        ("aiohttp.client_proto", "ResponseHandler.data_received"),
    ],
)
def test_out_of_memory_is_a_stop_that_can_be_resumed(site, start, module, target):
    setup = _OUT_OF_MEMORY.format(module=module, target=target)

    assert_stopped_clearly(start([site.url()], setup=setup).finish(), "out of memory")
    assert start([site.url()]).finish().urls == [site.url()]


def test_threads_that_cannot_start_are_a_stop_that_can_be_resumed(site, start):
    urls = named(site, "healthy", 2)
    setup = """
    start_thread = threading.Thread.start
    def start_unless_look_up(thread):
        if thread.name.startswith("look-up"):
            raise RuntimeError("can't start new thread")
        start_thread(thread)
    threading.Thread.start = start_unless_look_up
    """

    assert_stopped_clearly(start(urls, setup=setup).finish(), "threads")
    assert sorted(start(urls).finish().urls) == urls


_TINY_BUDGET = """
from crawlerproj.engine.frontier import byte_budget
byte_budget.MOST_BYTES = 1000
"""


def test_pages_larger_than_the_budget_all_arrive_when_their_first_is_late(serve, start):
    filler = f"<!--{'x' * 300_000}-->"
    site = serve({path: html + filler for path, html in library(12).items()})
    first = site.hold("/books/1")

    running = start([site.url()], setup=_TINY_BUDGET)
    running.wait_at(first)
    first.open()

    assert len(running.finish().records) == 13


def test_waiting_for_memory_does_not_count_against_the_timeout(serve, start):
    slow_parser = """
import asyncio
from crawlerproj.engine.parse.pool import ParserPool
read = ParserPool.read
async def read_slowly(pool, *arguments):
    os.write(2, b"[began]")
    await asyncio.sleep(1)
    os.write(2, b"[ended]")
    return await read(pool, *arguments)
ParserPool.read = read_slowly
"""
    sites = [serve({"/": page(f"Host {n}") + f"<!--{'x' * 300_000}-->"}) for n in range(4)]
    flags = ("--timeout", "2", "--retries", "0")

    result = start([it.url() for it in sites], *flags, setup=_TINY_BUDGET + slow_parser).finish()

    assert len(result.records) == 4
    assert "[began][began]" not in result.stderr


def test_a_server_that_hangs_up_on_a_paused_download_costs_no_try(serve, start):
    cut_off = Reply("<p>Half", headers={"Content-Length": "1000", "Connection": "close"})
    site = serve({"/": in_turn(cut_off, page("Whole"))})
    any_pause_is_long = "from crawlerproj.engine.scrapy import handler; handler._LONG_PAUSE = 0"

    result = start([site.url()], "--retries", "0", setup=any_pause_is_long).finish()

    assert (result.urls, site.fetched) == ([site.url()], ["/", "/"])
