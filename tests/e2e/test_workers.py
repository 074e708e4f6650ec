"""Reading pages in other processes."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest
from support import library

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def children_of(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_the_output_is_the_same_with_and_without_workers(serve, crawl):
    site = serve(library(150))

    alone = crawl(site.url(), workers=0, out="alone")
    helped = crawl(site.url(), workers=2, delay=0.01, out="helped")

    assert len(alone.records) == 151
    assert alone.text("context.md") == helped.text("context.md")
    assert [page["links"] for page in alone.records] == [page["links"] for page in helped.records]


@linux_only
def test_a_killed_worker_costs_no_page(serve, crawl):
    site = serve(library(60))
    gate = site.hold("/books/30")
    running = crawl.start(site.url(), workers=1, concurrency=1, delay=0.02)
    running.wait_at(gate)
    [worker] = children_of(running.pid)

    os.kill(worker, signal.SIGKILL)
    gate.open()

    assert len(running.finish().records) == 61


@linux_only
def test_a_worker_does_not_outlive_a_killed_crawl(serve, crawl):
    site = serve(library(10))
    gate = site.hold("/books/5")
    running = crawl.start(site.url(), workers=1)
    running.wait_at(gate)
    [worker] = children_of(running.pid)

    os.kill(running.pid, signal.SIGKILL)

    deadline = time.monotonic() + 30
    while is_running(worker) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(worker)
