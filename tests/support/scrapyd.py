"""A real Scrapyd on a free loopback port."""

import json
import socket
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from .crawling import PROJECT, Crawler
from .replies import PATIENCE


class Scrapyd:
    """Configured as the docs have it. It ends, with its jobs, when `crawl` does."""

    def __init__(self, crawl: Crawler, name: str = "server") -> None:
        self.folder = crawl.folder / name
        self.folder.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/"
        config = (PROJECT / "examples/scrapyd/scrapyd.conf").read_text(encoding="utf-8")
        config = config.replace("6800", str(port)).replace("interval = 1", "interval = 0.1")
        (self.folder / "scrapyd.conf").write_text(config, encoding="utf-8")
        crawl.python("-m", "scrapyd", "--logfile=scrapyd.log", cwd=self.folder)

    def wait_until_up(self) -> None:
        def is_up() -> bool:
            try:
                return bool(self._call("daemonstatus.json"))
            except OSError:
                return False

        _wait_for(is_up, "Scrapyd did not start.")

    def schedule(self, **arguments: object) -> str:
        answer = self._call("schedule.json", project="crawlerproj", spider="site", **arguments)
        return answer["jobid"]

    def cancel(self, job: str) -> None:
        self._call("cancel.json", project="crawlerproj", job=job)

    def log_once_finished(self, job: str) -> str:
        def has_finished() -> bool:
            return any(entry["id"] == job for entry in self._call("listjobs.json")["finished"])

        _wait_for(has_finished, "The job hung.")
        log = Path(self.folder, "logs/crawlerproj/site", f"{job}.log").read_text(encoding="utf-8")
        print(log)
        return log

    def _call(self, endpoint: str, **form: object) -> dict:
        data = urlencode(form).encode() or None
        with build_opener(ProxyHandler({})).open(self.url + endpoint, data, PATIENCE) as reply:
            answer = json.load(reply)
        assert answer["status"] == "ok", answer
        return answer


def _wait_for(condition: Callable[[], bool], complaint: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            pytest.fail(complaint)
        time.sleep(0.1)
