"""A process that runs one short crawl after another. `api/workers.py` is the other end."""

import asyncio
import itertools
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, BinaryIO, Self

import orjson

from crawlerproj.engine.ipc.child import forward_logs, private_pipes
from crawlerproj.engine.ipc.pipe import Outlet
from crawlerproj.engine.ipc.protocol import Kind
from crawlerproj.engine.startup import importing
from crawlerproj.errors import CrawlError, UsageError

with importing():
    from scrapy.crawler import AsyncCrawlerProcess

    from crawlerproj.engine.fetch.turns import TURNS
    from crawlerproj.engine.scrapy.component import run_of
    from crawlerproj.engine.scrapy.launch import own_process

_PARENT_CHECKED_EVERY = 0.5


class _Pool:
    """The pool that this worker belongs to. It sends orders, and grants turns at hosts."""

    def __init__(self, output: int) -> None:
        self.orders: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self._outlet = Outlet(output, lambda _error: os._exit(1))
        self._numbers = itertools.count()
        self._on_granted: dict[int, Callable[[], None]] = {}

    def tell(self, kind: Kind, value: object) -> None:
        self._outlet.send(orjson.dumps([kind, value]) + b"\n")

    def ask(self, host: str, gap: float, slots: int, on_granted: Callable[[], None]) -> int:
        turn = next(self._numbers)
        self._on_granted[turn] = on_granted
        self.tell(Kind.TURN, {"turn": turn, "host": host, "gap": gap, "slots": slots})
        return turn

    def end(self, turn: int, pause: float) -> None:
        del self._on_granted[turn]
        self.tell(Kind.TURN_ENDED, {"turn": turn, "pause": pause})

    def listen(self, lines: BinaryIO, loop: asyncio.AbstractEventLoop) -> None:
        try:
            for line in lines:
                loop.call_soon_threadsafe(self._hear, *orjson.loads(line))
        finally:
            os._exit(0)  # Nobody is left to read what a crawl under way would store.

    def _hear(self, kind: str, value: Any) -> None:
        if kind == Kind.ORDER:
            self.orders.put_nowait(value)
        elif on_granted := self._on_granted.get(value):
            on_granted()

    def __deepcopy__(self, memo: object) -> Self:
        return self  # It travels in Scrapy's settings, which are copied.


def main() -> None:
    lines, output = private_pipes()
    pool = _Pool(output)
    forward_logs(pool.tell, logging.WARNING)
    process = own_process(
        {"LOG_INSTALL_ROOT_HANDLER": False, "CRAWLERPROJ_LOG_SUMMARY": False, TURNS: pool}
    )
    loop = asyncio.get_event_loop()
    threading.Thread(target=pool.listen, args=[lines, loop], daemon=True).start()
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    serving = loop.create_task(_serve(process, pool))
    serving.add_done_callback(lambda _task: os._exit(1))
    process.start(stop_after_crawl=False, install_signal_handlers=False)


async def _serve(process: AsyncCrawlerProcess, pool: _Pool) -> None:
    at_first = _peak_bytes()
    while True:
        options = await pool.orders.get()
        pool.tell(Kind.BEGAN, None)
        try:
            await _crawl(process, options)
        except UsageError as error:
            pool.tell(Kind.REFUSED, str(error))
        except CrawlError as error:
            pool.tell(Kind.BROKE, str(error))
        except Exception as error:
            logging.getLogger("crawlerproj").exception("Unexpected error")
            pool.tell(Kind.BROKE, f"The crawler itself failed: {type(error).__name__}.")
        else:
            pool.tell(Kind.ENDED, {"grown": _peak_bytes() - at_first})


async def _crawl(process: AsyncCrawlerProcess, options: dict[str, Any]) -> None:
    """Runs a crawl in a crawler of its own, which has its own cookies, connections and browser."""
    crawler, earlier = process.create_crawler("site"), asyncio.all_tasks()
    try:
        await process.crawl(crawler, **options)
    finally:
        asyncio.get_running_loop().set_exception_handler(None)  # The run's would keep it alive.
        for task in asyncio.all_tasks() - earlier:
            task.cancel()
    run = run_of(crawler)
    if run is None or run.summary is None:
        raise CrawlError("The crawl was cut short.")
    if run.summary.error:
        raise CrawlError(run.summary.error)


def _end_with(parent: int) -> None:
    # Our input's end tells too, unless a fork of the parent keeps it open.
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECKED_EVERY)
    os._exit(1)


def _peak_bytes() -> int:
    """The most memory that this process has held. 0 on Windows, where Python can't tell."""
    if sys.platform == "win32":
        return 0
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
