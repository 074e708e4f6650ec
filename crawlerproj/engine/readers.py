"""Reads pages here or in other processes, with the same result either way."""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from typing import Any, cast

from crawlerproj.engine.worker import LENGTH, Read, frame, read
from crawlerproj.extract import Recipe
from crawlerproj.records import Body

_MOST_AUTOMATIC = 4
_PAYS_AFTER = 0.05  # Seconds of reading here, for each process that is started.
_BUSY_SHARE = 0.1  # Of the time. Below it the network sets the pace, and a process gains nothing.
_BACKLOG = 24  # Pages that wait for one process. Past that, this one reads too.
_BACKLOG_BYTES = 4 * 2**20
_MOST_DEATHS = 20
_PROGRAM = "from crawlerproj.engine.worker import main; main()"

Answer = Read | str  # Or why the page could not be read.


class _Died(Exception):
    def __init__(self, *, was_reading: bool) -> None:
        self.was_reading = was_reading


class _Worker(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.ready = self.dead = False
        self.tasks: deque[tuple[asyncio.Future[Answer], int]] = deque()
        self.backlog_bytes = 0
        self._received = bytearray()
        self._transport: asyncio.SubprocessTransport | None = None
        self._ended = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)

    def send(self, arguments: tuple[Any, ...]) -> asyncio.Future[Answer]:
        assert self._transport
        task, answer = frame(arguments), asyncio.get_running_loop().create_future()
        self.tasks.append((answer, len(task)))
        self.backlog_bytes += len(task)
        with contextlib.suppress(RuntimeError):  # It has just died, and we are about to hear.
            cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0)).write(task)
        return answer

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(received)[0]
            if len(received) < end:
                return
            message = pickle.loads(received[LENGTH.size : end])
            del received[:end]
            if self.ready:
                answer, size = self.tasks.popleft()
                self.backlog_bytes -= size
                if not answer.done():
                    answer.set_result(message)
            self.ready = True

    def connection_lost(self, exc: Exception | None) -> None:
        self.dead, self.ready = True, False
        for position, (answer, _) in enumerate(self.tasks):
            if not answer.done():
                answer.set_exception(_Died(was_reading=position == 0))
        self._ended.set()

    async def close(self) -> None:
        if self._transport and not self.dead:
            with contextlib.suppress(ProcessLookupError):
                self._transport.kill()
            await self._ended.wait()
            self._transport.close()


class Readers:
    """With `workers` None, a process is started each time that reading here has become a cost."""

    def __init__(self, workers: int | None) -> None:
        self._automatic = workers is None
        self._most = min(_cores() - 1, _MOST_AUTOMATIC) if workers is None else workers
        self._workers: list[_Worker] = []
        self._starting: set[asyncio.Task[None]] = set()
        self._spent, self._since = 0.0, time.monotonic()
        self._deaths = 0

    async def read(self, body: Body, url: str, recipe: Recipe | None, rendered: bool) -> Answer:
        arguments = (body, url, recipe, rendered)
        strikes = 0
        while worker := await self._choose(isolate=strikes > 0):
            try:
                return await worker.send(arguments)
            except _Died as death:
                strikes += death.was_reading
                if strikes == 2:
                    break
        if strikes:  # It may be what killed the worker, so it is not read here.
            return "the process that was reading it died"
        started = time.monotonic()
        answer = read(*arguments)
        self._spent += time.monotonic() - started
        return answer

    async def close(self) -> None:
        self._most = 0
        await asyncio.gather(*self._starting)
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
        worker = _Worker()
        self._workers.append(worker)
        task = asyncio.create_task(_launch(worker))
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)


async def _launch(worker: _Worker) -> None:
    # Our own path, which under Scrapyd holds the project's egg.
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    try:
        await asyncio.get_running_loop().subprocess_exec(
            lambda: worker, sys.executable, "-P", "-c", _PROGRAM, stderr=subprocess.DEVNULL, env=env
        )
    except (OSError, NotImplementedError):  # Pages are read here then.
        worker.dead = True


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
