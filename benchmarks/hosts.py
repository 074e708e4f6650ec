"""Crawl many loopback hosts, of which some are slow or rate-limited, and then the others alone.

Exits with 1 if a page is missing, or if the bad hosts hold up the others past the bar.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web
from generated_site import GeneratedSite
from measure import crawlerproj_command, measure
from scale import check_each_once

BAR = 1.3
SLOW_SECONDS = 5.0
RETRY_AFTER = 10
_FRONT = ("/", "/robots.txt")  # These answer at once, so that a bad host has much to ask for.

Handler = Callable[[web.BaseRequest], Awaitable[web.Response]]


class Hosts:
    def __init__(self, pages: int) -> None:
        self._site = GeneratedSite(pages)
        self.last_quick_answer = 0.0

    def quick(self) -> Handler:
        async def answer(request: web.BaseRequest) -> web.Response:
            self.last_quick_answer = time.monotonic()
            return self._page(request)

        return answer

    def slow(self) -> Handler:
        async def answer(request: web.BaseRequest) -> web.Response:
            await asyncio.sleep(0 if request.path in _FRONT else SLOW_SECONDS)
            return self._page(request)

        return answer

    def rate_limited(self) -> Handler:
        opens_at: float | None = None

        async def answer(request: web.BaseRequest) -> web.Response:
            nonlocal opens_at
            if request.path not in _FRONT:
                opens_at = opens_at or time.monotonic() + RETRY_AFTER
                if time.monotonic() < opens_at:
                    return web.Response(status=429, headers={"Retry-After": str(RETRY_AFTER)})
            return self._page(request)

        return answer

    def _page(self, request: web.BaseRequest) -> web.Response:
        body = self._site.read(request.path)
        if body is None:
            return web.Response(status=404)
        named = body.replace(b"<h1>", f"<h1>{request.host} ".encode())  # Or they would be twins.
        return web.Response(body=named, content_type="text/html")


async def crawl(pages: int, quick: int, slow: int, limited: int) -> float:
    """The seconds until the quick hosts were done."""
    hosts, loop = Hosts(pages), asyncio.get_running_loop()
    kinds = [hosts.slow] * slow + [hosts.rate_limited] * limited + [hosts.quick] * quick
    servers = [
        await loop.create_server(web.Server(kind(), access_log=None), "127.0.0.1", 0)
        for kind in kinds
    ]
    origins = [f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}" for server in servers]
    with tempfile.TemporaryDirectory() as folder:
        out, started = Path(folder), time.monotonic()
        command = [*crawlerproj_command(origins[0], out, 16), *origins[1:]]
        cost = await asyncio.to_thread(measure, command, out)
        check_each_once(out, origins, pages)
    for server in servers:
        server.close()
    seconds = hosts.last_quick_answer - started
    print(f"{quick:>6} {slow:>5} {limited:>8} {seconds:>13.1f} {cost.seconds:>11.1f}", flush=True)
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=40, help="of each host (default: %(default)s)")
    parser.add_argument("--quick", type=int, default=160, help="hosts (default: %(default)s)")
    parser.add_argument("--slow", type=int, default=30, help="hosts (default: %(default)s)")
    parser.add_argument("--limited", type=int, default=10, help="hosts (default: %(default)s)")
    given = parser.parse_args()

    print(f"{'quick':>6} {'slow':>5} {'limited':>8} {'quick done, s':>13} {'all done, s':>11}")
    mixed = asyncio.run(crawl(given.pages, given.quick, given.slow, given.limited))
    alone = asyncio.run(crawl(given.pages, given.quick, 0, 0))
    print("Every page was collected once.")
    print(f"Beside the others, the quick hosts take {mixed / alone:.2f} times as long (bar {BAR}).")
    return 0 if mixed / alone <= BAR else 1


if __name__ == "__main__":
    sys.exit(main())
