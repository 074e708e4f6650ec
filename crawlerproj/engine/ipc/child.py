"""The process in which a crawl runs for a Python caller. `api/process.py` is the other end."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import orjson

from crawlerproj.engine.ipc.consumer import Consumer
from crawlerproj.engine.ipc.pipe import Outlet
from crawlerproj.engine.ipc.protocol import TAKEN, Kind, Order
from crawlerproj.engine.startup import importing
from crawlerproj.errors import CrawlError, UsageError

_PARENT_CHECKED_EVERY = 0.1
_ORPHAN_GRACE = 2.0  # Seconds to stop cleanly in. The ledger survives being cut short.


class _Caller(Consumer):
    def __init__(self, order: Order, lines: BinaryIO, output: int) -> None:
        self.wants_pages, self.wants_urls = order["pages"], order["urls"]
        self._gone = threading.Event()
        self.outlet = Outlet(output, lambda _error: self._gone.set())
        self._untaken: deque[Callable[[], None]] = deque()
        threading.Thread(target=self._listen, args=[lines], daemon=True).start()
        threading.Thread(target=self._end_with, args=[os.getppid()], daemon=True).start()

    def tell(self, kind: Kind, value: object) -> None:
        self.outlet.send(orjson.dumps([kind, value]) + b"\n")

    def offer(self, record: bytes, on_taken: Callable[[], None]) -> None:
        self._untaken.append(on_taken)
        self.tell(Kind.PAGE, orjson.Fragment(record))

    def began(self, folder: Path, crawl_id: str | None) -> None:
        self.tell(Kind.BEGAN, {"folder": str(folder), "crawl_id": crawl_id})

    def requested(self, url: str) -> None:
        self.tell(Kind.URL, url)

    def show(self, progress: str) -> None:
        if not self.outlet.is_behind:  # Or lines would pile up for a caller that isn't reading.
            self.tell(Kind.PROGRESS, progress)

    def _listen(self, lines: BinaryIO) -> None:
        for line in lines:
            if line == TAKEN:
                self._untaken.popleft()()
            else:
                self.left = True
        self._gone.set()

    def _end_with(self, parent: int) -> None:
        # Our input's end tells too, unless a fork of the caller keeps it open.
        while os.getppid() == parent and not self._gone.wait(_PARENT_CHECKED_EVERY):
            pass
        self.left = True
        time.sleep(_ORPHAN_GRACE)
        os._exit(1)


class _Forwarder(logging.Handler):
    def __init__(self, tell: Callable[[Kind, object], None]) -> None:
        super().__init__()
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING or record.name == "crawlerproj":
            text = self.format(record).encode(errors="replace").decode()
            self._tell(Kind.LOG, {"level": record.levelno, "text": text})


def forward_logs(tell: Callable[[Kind, object], None], level: int) -> None:
    """Sends the caller all warnings, and our own notices from `level` up."""
    logging.basicConfig(handlers=[_Forwarder(tell)], level=level, format="%(message)s")
    logging.disable(level - 1)


def private_pipes() -> tuple[BinaryIO, int]:
    """Moves standard input and output to where no stray `print` or further process can reach."""
    lines, output = os.fdopen(os.dup(0), "rb"), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return lines, output


def main() -> None:
    lines, output = private_pipes()
    first = lines.readline()
    if not first.endswith(b"\n"):
        return
    order: Order = orjson.loads(first)
    caller = _Caller(order, lines, output)
    forward_logs(caller.tell, logging.INFO)
    try:
        _crawl(order, caller)
    except CrawlError as error:
        caller.tell(Kind.REFUSED if isinstance(error, UsageError) else Kind.BROKE, str(error))
    caller.outlet.flush()


def _crawl(order: Order, caller: _Caller) -> None:
    with importing():
        from crawlerproj.engine.frontier import sampling
        from crawlerproj.engine.ipc.streaming import settings_for
        from crawlerproj.engine.progress import DISPLAY
        from crawlerproj.engine.scrapy.launch import run_here

    if caller.left:
        return
    settings = {
        "LOG_INSTALL_ROOT_HANDLER": False,
        "CRAWLERPROJ_LOG_SUMMARY": False,
        DISPLAY: caller.show,
        **settings_for(caller),
        **(sampling.SETTINGS if order["sampled"] else {}),
    }
    run = run_here(order["options"], settings)
    if run is None or run.summary is None:
        raise CrawlError("The crawl was cut short. The same call goes on from here.")
    if run.summary.error:
        raise CrawlError(f"{run.summary.error} Nothing stored is lost: the same call goes on.")
    caller.tell(Kind.ENDED, {"verdict": run.summary.verdict, "summary": run.summary_text})
