"""The pool's end of a worker's process. `engine/ipc/worker.py` is the other."""

import asyncio
import contextlib
from asyncio.subprocess import PIPE, Process
from pathlib import Path
from typing import Any, Self

import orjson

from crawlerproj.api.pace import SharedPace
from crawlerproj.api.process import environment_for, python_running
from crawlerproj.engine.ipc.protocol import Kind
from crawlerproj.engine.notices import logger
from crawlerproj.errors import CrawlError, UsageError

MOST_CRAWLS = 1000
MOST_GROWTH = 200 * 2**20  # Bytes.
_LONGEST_LINE = 2**24


class Worker:
    """A process that has Scrapy loaded, and runs one crawl at a time."""

    def __init__(self, process: Process) -> None:
        assert process.stdin
        assert process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._crawls = 0
        self.is_fit = True  # Whether it may be given another crawl.

    @classmethod
    async def start(cls) -> Self:
        process = await asyncio.create_subprocess_exec(
            *python_running("crawlerproj.engine.ipc.worker"),
            stdin=PIPE,
            stdout=PIPE,
            env=environment_for(Path.cwd()),
            limit=_LONGEST_LINE,
            start_new_session=True,  # An interrupt is for the pool's owner to handle.
        )
        return cls(process)

    @property
    def pid(self) -> int:
        return self._process.pid

    async def begin(self, options: dict[str, Any]) -> None:
        """Orders a crawl, and waits until it begins. Raises `CrawlError` if the worker died."""
        self.is_fit = False
        self._send(Kind.ORDER, options)  # By pipe, since it may hold secrets.
        while (await self._receive())[0] is not Kind.BEGAN:
            pass

    async def finish(self, pace: SharedPace) -> None:
        """Gives the crawl's requests their turns until it has ended. Raises `CrawlError`."""
        turns: dict[int, tuple[str, asyncio.Task[None]]] = {}
        try:
            while True:
                kind, value = await self._receive()
                if kind is Kind.TURN:
                    holding = asyncio.create_task(self._hold(pace, **value))
                    turns[value["turn"]] = value["host"], holding
                elif kind is Kind.TURN_ENDED and value["turn"] in turns:
                    host, holding = turns.pop(value["turn"])
                    pace.pause(host, value["pause"])
                    holding.cancel()
                elif kind is Kind.ENDED:
                    self._crawls += 1
                    self.is_fit = self._crawls < MOST_CRAWLS and value["grown"] < MOST_GROWTH
                    return
                elif kind is Kind.REFUSED:
                    self.is_fit = True
                    raise UsageError(value)
                elif kind is Kind.BROKE:
                    raise CrawlError(value)
        finally:
            for _, holding in turns.values():
                holding.cancel()

    async def close(self) -> None:
        """Ends the process at once. Its browser and its parsers end when their input does."""
        self.is_fit = False
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()
        self._input.close()
        await self._process.wait()

    async def _hold(self, pace: SharedPace, turn: int, host: str, gap: float, slots: int) -> None:
        async with pace.turn(host, gap, slots):
            self._send(Kind.TURN, turn)
            await asyncio.Future()  # Until it is cancelled.

    def _send(self, kind: Kind, value: object) -> None:
        if not self._input.is_closing():  # That it has ended shows when its output does.
            self._input.write(orjson.dumps([kind, value]) + b"\n")

    async def _receive(self) -> tuple[Kind, Any]:
        while (line := await self._output.readline()).endswith(b"\n"):
            kind, value = orjson.loads(line)
            if kind != Kind.LOG:
                return Kind(kind), value
            logger.log(value["level"], "%s", value["text"])
        raise CrawlError(f"The scrape's process died (exit status {await self._process.wait()}).")
