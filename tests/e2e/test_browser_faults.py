"""Processes are killed under a crawl that renders: no page is lost, and nothing is left behind."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from support import Crawler, library
from support.replies import PATIENCE

SHELL = """<!doctype html><title>App</title><div id=root></div><script>
fetch('/api' + location.pathname).then(r => r.text()).then(html => root.innerHTML = html)
</script>"""

pytestmark = pytest.mark.usefixtures("chromium")


def app(books: int) -> dict[str, str]:
    pages = library(books)
    return dict.fromkeys(pages, SHELL) | {f"/api{path}": html for path, html in pages.items()}


def processes() -> dict[int, tuple[int, str]]:
    """The parent and command of each that is still running."""
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True)
    rows = (line.split(maxsplit=3) for line in listing.splitlines())
    return {int(pid): (int(up), args) for pid, up, state, args in rows if state[0] != "Z"}


def family(pid: int) -> dict[int, str]:
    everyone, members = processes(), [pid]
    for member in members:
        members += [child for child, (parent, _) in everyone.items() if parent == member]
    return {member: everyone[member][1] for member in members[1:]}


def is_browser(command: str) -> bool:
    return "--remote-debugging-pipe" in command and "--type=" not in command


def is_driver(command: str) -> bool:
    return "run-driver" in command


def is_tab(command: str) -> bool:
    return "--type=renderer" in command


def kill(crawl: int, is_victim: Callable[[str], bool]) -> set[int]:
    """Returns all the processes that the crawl had."""
    members = family(crawl)
    victims = [pid for pid, command in members.items() if is_victim(command)]
    assert victims
    for pid in victims:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return set(members)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def scratch(crawl: Crawler) -> Iterator[Path]:
    """The crawl's temporary folder. `tmp_path` is too long for the socket that Chromium makes."""
    with tempfile.TemporaryDirectory() as folder:
        crawl.env["TMPDIR"] = folder
        yield Path(folder)


def test_killing_the_browser_or_its_driver_costs_no_page_and_no_try(serve, crawl, scratch):
    site = serve(app(20))
    victims = {"/": is_browser, "/books/3": is_driver, "/books/18": is_browser}
    gates = {path: site.hold(f"/api{path}") for path in victims}
    running, seen = crawl.start(site.url(), retries=0), set()
    for path, is_victim in victims.items():
        running.wait_at(gates[path])
        seen |= kill(running.pid, is_victim)
        gates[path].open()
    result = running.finish()
    assert result.report["counts"] == {"collected": 21}
    assert "Traceback" not in result.output
    assert "never retrieved" not in result.output
    wait_until(lambda: seen.isdisjoint(processes()))
    assert list(scratch.glob("*/*")) == []  # A killed driver leaves one empty folder.


def test_a_crashed_tab_costs_one_try(serve, crawl):
    site = serve(app(1))
    gate = site.hold("/api/")
    running = crawl.start(site.url(), retries=1)
    running.wait_at(gate)
    kill(running.pid, is_tab)
    gate.open()
    assert running.finish().report["counts"] == {"collected": 2}
    assert len(site.requests_for("/")) == 2


@pytest.mark.parametrize("ending", ["kill -9", "Ctrl-C"])
def test_no_process_or_profile_outlives_the_crawl(serve, crawl, scratch, ending):
    site = serve(app(1))
    site.routes["/"] += "<script>setTimeout(() => { for (;;) {} }, 100)</script>"
    gate = site.hold("/api/")
    running = crawl.start(site.url(), timeout=10 * PATIENCE)
    running.wait_at(gate)
    members = set(family(running.pid))
    if ending == "Ctrl-C":
        running.send(signal.SIGINT)
        result = running.finish()
        assert result.exit == 130
        assert "Traceback" not in result.output
    else:
        os.kill(running.pid, signal.SIGKILL)
    wait_until(lambda: members.isdisjoint(processes()))
    assert list(scratch.iterdir()) == []
