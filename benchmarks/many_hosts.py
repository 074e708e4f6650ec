"""Crawl a long list of hosts with one large page each, a tenth of them dead, with few open files.

Exits with 1 if a healthy host's page is missing, or if memory passes the bar. It needs Linux.
"""

import argparse
import asyncio
import math
import multiprocessing
import os
import random
import resource
import socket
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from aiohttp import web
from generated_site import WORDS
from measure import collected_urls
from processes import descendants, proportional_mib

BAR_MIB = 400
LOOK_UP_SECONDS = 10

# The crawler, with its limit on open files, and with names that no name server is asked about.
_CRAWLER = f"""
import resource, socket, sys, time
from crawlerproj.cli.main import main

def getaddrinfo(host, port, *arguments, **keywords):
    if host.startswith("unknown"):
        time.sleep({LOOK_UP_SECONDS})
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

socket.getaddrinfo = getaddrinfo
resource.setrlimit(resource.RLIMIT_NOFILE, (int(sys.argv[1]),) * 2)
sys.exit(main(sys.argv[2:]))
"""


def _serve(page_bytes: int, text_bytes: int, compress: bool, ports: Connection) -> None:
    """Serves every host from one port, by its name. As on real sites, most of a page is scripts."""
    chance, text = random.Random(0), bytearray()
    while len(text) < text_bytes:
        text += f"<p>{' '.join(chance.choices(WORDS, k=200))}.</p>".encode()
    state = f"<script>state.push({chance.choices(WORDS, k=2000)})</script>".encode()
    text += b"</main>" + state * math.ceil((page_bytes - len(text)) / len(state))

    async def answer(request: web.BaseRequest) -> web.Response:
        if request.host.startswith("silent"):
            await asyncio.Event().wait()
        if request.path != "/":
            return web.Response(status=404)
        body = f"<title>{request.host}</title><main><h1>{request.host}</h1>".encode() + text
        if not compress:
            return web.Response(body=body, content_type="text/html")
        headers = {"Content-Encoding": "deflate"}
        response = web.Response(
            body=zlib.compress(body, 1), content_type="text/html", headers=headers
        )
        response.enable_chunked_encoding()
        return response

    async def run() -> None:
        handler = web.Server(answer, access_log=None, handler_cancellation=True)
        server = await asyncio.get_running_loop().create_server(
            handler, "127.0.0.1", 0, backlog=1024
        )
        ports.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    asyncio.run(run())


@contextmanager
def serving(page_bytes: int, text_bytes: int, compress: bool) -> Iterator[int]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    arguments = (page_bytes, text_bytes, compress, theirs)
    process = context.Process(target=_serve, args=arguments, daemon=True)
    process.start()
    try:
        if not ours.poll(30):
            raise SystemExit("The server did not start.")
        yield ours.recv()
    finally:
        process.terminate()
        process.join()


def list_of_hosts(count: int, port: int, closed_port: int) -> list[str]:
    """Every tenth is dead: its look-up fails slowly, it refuses, or it never answers."""
    dead = [("unknown", port), ("refusing", closed_port), ("silent", port)]
    kinds = (("healthy", port) if n % 10 else dead[n // 10 % len(dead)] for n in range(count))
    return [f"http://{kind}-{n}.test:{its_port}/" for n, (kind, its_port) in enumerate(kinds)]


def crawl(urls: list[str], folder: Path, files: int) -> tuple[float, int]:
    """The peak MiB of all the crawl's processes, and the most files that it had open."""
    command = [sys.executable, "-c", _CRAWLER, str(files), "crawl", *urls, "--out", "out"]
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    peak, most_open = 0.0, 0
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            pids = [str(process.pid), *descendants(process.pid)]
            peak = max(peak, sum(map(proportional_mib, pids)))
            with suppress(OSError):  # It has just ended.
                most_open = max(most_open, len(list(Path(f"/proc/{process.pid}/fd").iterdir())))
            time.sleep(0.1)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"The crawl exited with {process.returncode}:\n{log.read()[-4000:]}")
    return peak, most_open


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=2000, help="default: %(default)s")
    parser.add_argument("--page-bytes", type=int, default=2_000_000, help="default: %(default)s")
    parser.add_argument("--text-bytes", type=int, default=50_000, help="default: %(default)s")
    parser.add_argument("--files", type=int, default=1024, help="open (default: %(default)s)")
    parser.add_argument("--compress", action="store_true", help="send pages of unknown length")
    given = parser.parse_args()

    with (
        serving(given.page_bytes, given.text_bytes, given.compress) as port,
        socket.socket() as closed,
        tempfile.TemporaryDirectory() as folder,
    ):
        closed.bind(("127.0.0.1", 0))  # It never listens, and so refuses.
        urls = list_of_hosts(given.hosts, port, closed.getsockname()[1])
        started = time.monotonic()
        peak, most_open = crawl(urls, Path(folder), given.files)
        seconds = time.monotonic() - started
        healthy = {url for url in urls if "//healthy" in url}
        lost = healthy.difference(collected_urls(Path(folder, "out")))
    print(
        f"{'healthy':>8} {'dead':>5} {'lost':>5} {'wall s':>7} {'open files':>11} {'peak MiB':>9}"
    )
    print(
        f"{len(healthy):>8} {len(urls) - len(healthy):>5} {len(lost):>5} {seconds:>7.0f}"
        f" {most_open:>11} {peak:>9.0f} (bar {BAR_MIB})"
    )
    return 0 if not lost and peak < BAR_MIB else 1


if __name__ == "__main__":
    sys.exit(main())
