"""Runs `crawlerproj serve` as an operator does, and talks to it as a client."""

import os
import re
import signal
import ssl
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from crawlerproj.service.records import Scope
from crawlerproj.service.store import Store

from .loopback import LoopbackServer, QuietHandler
from .replies import PATIENCE, page
from .server import Site

ENDED = ("finished", "failed", "stopped")


def eventually(probe, what="it"):
    """Polls until `probe` gives something true, and gives that."""
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        if time.monotonic() > deadline:
            pytest.fail(f"Waited in vain for {what}.")
        time.sleep(0.05)
    return found


def file_of(job: dict, kind: str) -> str:
    return next(file["file_id"] for file in job["files"] if file["file_type"] == kind)


def refusal(response: httpx.Response) -> tuple[int, str]:
    return response.status_code, response.json()["error"]["code"]


def issues(response: httpx.Response) -> dict[str, str]:
    assert refusal(response) == (400, "VALIDATION_ERROR")
    return {it["path"]: it["message"] for it in response.json()["error"]["details"]["issues"]}


class Client(httpx.Client):
    """Paths are relative to /api/v1."""

    def __init__(self, origin: str, key: str) -> None:
        self.key = key
        headers = {"x-api-key": key}
        super().__init__(
            base_url=f"{origin}/api/v1", headers=headers, timeout=PATIENCE, trust_env=False
        )

    def data(self, method: str, path: str, **arguments):
        response = self.request(method, path, **arguments)
        assert response.is_success, response.text
        return response.json()["data"]

    def start(self, *urls: str, product: str = "crawler", **parameters) -> str:
        body = {"urls": list(urls), **parameters}
        return self.data("POST", f"/scrapers/{product}/jobs", json=body)["id"]

    def ask(self, *urls: str, product: str = "crawler", **parameters) -> httpx.Response:
        return self.post(f"/scrapers/{product}/jobs", json={"urls": list(urls), **parameters})

    def stop(self, job: str) -> dict:
        self.data("DELETE", f"/scrapers/jobs/{job}")
        return self.ended(job)

    def job(self, job: str) -> dict:
        return self.data("GET", f"/scrapers/jobs/{job}")

    def ended(self, job: str) -> dict:
        return eventually(lambda: (now := self.job(job))["status"] in ENDED and now, "its end")

    def crawl(self, *urls: str, **parameters) -> dict:
        return self.ended(self.start(*urls, **parameters))

    def results(self, job: str, **query) -> list[dict]:
        items, path = [], f"/scrapers/jobs/{job}/results"
        for number in range(1, 10_000):
            more = self.data("GET", path, params={"page": number, "per_page": 100, **query})
            items += more
            if len(more) < 100:
                break
        return items

    def download(self, file: str) -> httpx.Response:
        token = self.data("POST", f"/files/{file}/download-token")["token"]
        return self.get(f"/files/{file}/download", headers={"x-download-token": token})


class Service:
    """It keeps its port and its data over restarts. `client` has a key with every scope."""

    def __init__(
        self,
        folder: Path,
        *flags: object,
        allow_private: bool = True,
        env: dict[str, str] | None = None,
    ) -> None:
        self._env = env or {}
        self.data, self._log = folder / "data", folder / "service.log"
        self.flags = [*map(str, flags), *["--allow-private"] * allow_private]
        self.origin, self._port = "", 0
        self._clients: list[Client] = []
        self.start()
        self.client = self.new_client()

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8")

    def start(self) -> None:
        env = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        command = [sys.executable, "-m", "crawlerproj", "serve", "--data", str(self.data)]
        with self._log.open("a") as log:
            before = len(self.log)
            self.process = subprocess.Popen(
                [*command, "--port", str(self._port), *self.flags],
                env=env | self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"Serving on (http://\S+:(\d+))", self.log[before:])

        self.origin, self._port = eventually(address, "the service to start").groups()

    def new_client(self, workspace: str = "default", scopes=tuple(Scope)) -> Client:
        store = Store(self.data)
        _, key = store.keys.create(workspace, "tests", scopes)
        store.close()
        self._clients.append(Client(self.origin, key))
        return self._clients[-1]

    def block(self, site: Site) -> None:
        """With `--max-running 1`, later jobs stay queued, and cost no crawl."""
        site.routes["/blocker"] = page("Blocker", "/blocker/next")
        job = self.client.start(site.url("/blocker"), delay=3600, robots=False)
        eventually(lambda: self.client.job(job)["counters"]["processed"], "the blocking job")

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def close(self) -> None:
        for client in self._clients:
            client.close()
        self.stop()
        print(self.log)  # pytest shows it under a test that fails.


class Receiver(LoopbackServer):
    """A webhook's endpoint. It answers with `status`, and keeps each request's headers and body."""

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        self.status = 204
        self.received: list[tuple[dict[str, str], bytes]] = []
        super().__init__(_ReceiverHandler, tls)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/hook"


class _ReceiverHandler(QuietHandler):
    server: Receiver

    def do_POST(self) -> None:
        body, status = self.rfile.read(int(self.headers["Content-Length"])), self.server.status
        self.server.received.append((dict(self.headers), body))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()
