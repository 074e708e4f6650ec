"""Which addresses a crawl contacts, and that nothing can contact the crawl."""

import os
from contextlib import suppress
from pathlib import Path

import pytest
from support import library

TCP_LISTEN = "0A"


def listening_sockets(pid):
    descriptors = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            descriptors.add(str(descriptor.readlink()))
    tables = Path(f"/proc/{pid}/net").glob("tcp*")
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return [row[1] for row in rows if row[3] == TCP_LISTEN and f"socket:[{row[9]}]" in descriptors]


def test_allow_private_false_refuses_loopback_by_number_and_by_name(serve, crawl):
    sites = [serve(library(1)), serve(library(1), host="localhost")]

    result = crawl([site.url() for site in sites], allow_private=False)

    assert [result.fate(site.url()) for site in sites] == ["skipped/private_address"] * 2
    assert [site.requests for site in sites] == [[], []]
    assert result.exit == 1
    assert "private" in result.output


@pytest.mark.skipif(not Path("/proc/self/net/tcp").exists(), reason="reads Linux's /proc")
@pytest.mark.parametrize("start", ["start", "start_scrapy"])
def test_a_crawl_opens_no_listening_port(serve, crawl, start):
    site = serve(library(1))
    gate = site.hold("/books/1")
    running = getattr(crawl, start)(site.url())
    running.wait_at(gate)

    assert listening_sockets(os.getpid()), "the check must see the test site's own port"
    assert listening_sockets(running.pid) == []
