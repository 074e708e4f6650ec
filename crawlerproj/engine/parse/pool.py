"""Reads pages here or in other processes, with the same result either way."""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from typing import IO, Any

from crawlerproj.engine.limits import OutOfMemory
from crawlerproj.engine.parse.worker import LENGTH, OUT_OF_MEMORY, Read, frame, read
from crawlerproj.extract import ExtractOptions
from crawlerproj.records import Body

_MOST_AUTOMATIC = 4
_PAYS_AFTER = 0.02  # Seconds of reading here, for each process that is started.
_BUSY_SHARE = 0.1  # Of the time. Below it the network sets the pace, and a process gains nothing.
_BACKLOG = 24  # Pages that wait for one process. Past that, this one reads too.
_BACKLOG_BYTES = 1_500_000
_PIPE_BYTES = 2**20  # So that a process has work, and room for answers, while this one is busy.
_MOST_DEATHS = 20
_KILLED = -9  # As by the kernel, when memory runs out.
# Each page's tree is megabytes that glibc would hand back, and then fault in again in small pages.
_TUNABLES = ("hugetlb=1", f"top_pad={2**25}", f"mmap_threshold={2**25}")
_ALLOCATOR = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{tunable}" for tunable in _TUNABLES)}
_PROGRAM = "from crawlerproj.engine.parse.worker import main; main()"

Result = Read | str  # Or why the page could not be read.


class _Died(Exception):
    def __init__(self, *, was_reading: bool, lacked_memory: bool) -> None:
        self.was_reading, self.lacked_memory = was_reading, lacked_memory


class _Worker(asyncio.Protocol):
    """Raises OSError if its process can't be started."""

    def __init__(self) -> None:
        self.ready = self.dead = False
        self.tasks: deque[tuple[asyncio.Future[Result], int]] = deque()
        self.backlog_bytes = 0
        self._unsent: list[bytes] = []
        self._received = bytearray()
        self._ended = asyncio.Event()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Our own path, which under Scrapyd holds the project's egg.
            env={**_ALLOCATOR, **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        _enlarge(self._process.stdin)
        _enlarge(self._process.stdout)
        self._connecting = asyncio.create_task(self._connect())

    def send(self, arguments: tuple[Any, ...]) -> asyncio.Future[Result]:
        loop = asyncio.get_running_loop()
        task, answer = frame(arguments), loop.create_future()
        self.tasks.append((answer, len(task)))
        self.backlog_bytes += len(task)
        if not self._unsent:  # Waking a process costs more than a small page does.
            loop.call_soon(self._flush)
        self._unsent.append(task)
        return answer

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(received)[0]
            if len(received) < end:
                return
            message = pickle.loads(memoryview(received)[LENGTH.size : end])
            del received[:end]
            if self.ready:
                answer, size = self.tasks.popleft()
                self.backlog_bytes -= size
                if not answer.done():
                    answer.set_result(message)
            self.ready = True

    def connection_lost(self, exc: Exception | None) -> None:
        self.dead, self.ready = True, False
        if not self._input.is_closing():
            self._input.abort()
        self._process.kill()
        lacked_memory = self._process.wait() in (_KILLED, OUT_OF_MEMORY)
        for position, (answer, _) in enumerate(self.tasks):
            if not answer.done():
                answer.set_exception(_Died(was_reading=position == 0, lacked_memory=lacked_memory))
        self._ended.set()

    async def close(self) -> None:
        await self._connecting
        self._process.kill()
        await self._ended.wait()

    async def _connect(self) -> None:
        loop = asyncio.get_running_loop()
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, self._process.stdin)
        await loop.connect_read_pipe(lambda: self, self._process.stdout)

    def _flush(self) -> None:
        if not self._input.is_closing():  # Or it has just died, and we are about to hear.
            self._input.write(b"".join(self._unsent))
        self._unsent.clear()


class ParserPool:
    """With `workers` None, a process is started each time that reading here has become a cost."""

    def __init__(self, workers: int | None) -> None:
        self._automatic = workers is None
        self._most = min(_cores() - 1, _MOST_AUTOMATIC) if workers is None else workers
        if sys.platform == "win32":  # Scrapy's event loop has no pipes there.
            self._most = 0
        self._workers: list[_Worker] = []
        self._spent, self._since = 0.0, time.monotonic()
        self._deaths = 0

    async def read(
        self, body: Body, url: str, extraction: ExtractOptions | None, rendered: bool
    ) -> Result:
        """Parses a page. Raises `OutOfMemory` if the processes that try are killed."""
        arguments = (body, url, extraction, rendered)
        strikes, orphaned, lacked_memory = 0, False, False
        # What killed a worker may be in the pages behind it too, so they wait for the next one.
        while worker := await self._choose(isolate=orphaned):
            try:
                return await worker.send(arguments)
            except _Died as death:
                strikes, orphaned = strikes + death.was_reading, True
                lacked_memory = death.lacked_memory
                if strikes == 2:
                    break
        if strikes and lacked_memory:
            raise OutOfMemory(f"while parsing {url}, which `exclude` can leave out")
        if strikes:  # It may be what killed the worker, so it is not read here.
            return "the process that was reading it died"
        started = time.monotonic()
        answer = read(*arguments)
        self._spent += time.monotonic() - started
        return answer

    async def close(self) -> None:
        self._most = 0
        await asyncio.gather(*(worker.close() for worker in self._workers))

    async def _choose(self, *, isolate: bool) -> _Worker | None:
        """The worker with the least to do, or None to read here."""
        while True:
            living = [worker for worker in self._workers if not worker.dead]
            self._deaths += len(self._workers) - len(living)
            self._workers = living
            may_start = len(living) < self._most and self._deaths < _MOST_DEATHS
            if may_start and (not self._automatic or (isolate and not living) or self._pays()):
                self._start()
            ready = [worker for worker in self._workers if worker.ready]
            if ready or not (isolate and self._workers):
                break
            await asyncio.sleep(0.02)
        worker = min(ready, key=lambda worker: worker.backlog_bytes, default=None)
        full = worker and (len(worker.tasks) >= _BACKLOG or worker.backlog_bytes >= _BACKLOG_BYTES)
        return None if full and not isolate else worker

    def _pays(self) -> bool:
        if self._spent < _PAYS_AFTER or not all(worker.ready for worker in self._workers):
            return False
        now = time.monotonic()
        busy = self._spent >= _BUSY_SHARE * (now - self._since)
        self._spent, self._since = 0.0, now
        return busy

    def _start(self) -> None:
        try:
            self._workers.append(_Worker())
        except OSError:  # Pages are read here then.
            self._deaths += 1


def _enlarge(pipe: IO[bytes] | None) -> None:
    if pipe and sys.platform == "linux":
        import fcntl

        with contextlib.suppress(PermissionError):  # Past the user's allowance.
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
