"""Works through the files and the link checks that the ledger holds, many hosts at once."""

import asyncio
import contextlib
import shutil
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol

from crawlerproj.engine.fetch.errors import Abandoned
from crawlerproj.engine.followups.client import Client
from crawlerproj.engine.followups.downloads import PARTIALS, Downloads
from crawlerproj.engine.followups.link_checks import LinkChecks
from crawlerproj.store.tasks import TaskList
from crawlerproj.store.view import FOLLOWUP_REQUESTS

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_WATCH_EVERY = 0.1  # Seconds.
_PLANNED_AT_ONCE = 500


class Work(Protocol):
    """One kind of task. Both of its methods are harmless to repeat, as a resume does."""

    topic: str
    doing: str  # For the progress line.

    def plan(self) -> Iterator[tuple[str, object]]:
        """Each URL to ask for, with its task as a JSON value."""

    async def do(self, task: Any) -> None:
        """Does a task unless it is done, and notes the result in the ledger."""


class Followups:
    def __init__(self, run: "Run") -> None:
        self._run, self._client = run, Client(run)
        self._requests_before = run.view.note(FOLLOWUP_REQUESTS, "count") or 0
        self._done = self._total = 0

    async def complete(self) -> bool:
        """Does what is left, and says whether that ended without an interruption."""
        run, partials = self._run, self._run.folder.path / PARTIALS
        run.origins.forget_failures()  # The end of the pages may have cut those requests short.
        run.request_switch.turn_on()
        try:
            if run.options.download:
                with run.folder.writing():
                    partials.mkdir(exist_ok=True)
                await self._finish(Downloads(run, self._client))
            if run.options.check_links:
                await self._finish(LinkChecks(run, self._client))
        except Abandoned:
            return False
        finally:
            run.request_switch.turn_off()
            shutil.rmtree(partials, ignore_errors=True)
        return True

    async def _finish(self, work: Work) -> None:
        run, planned = self._run, work.plan()
        tasks = run.view.tasks(work.topic)
        while batch := list(islice(planned, _PLANNED_AT_ONCE)):
            await tasks.add(dict(reversed(batch)))  # A URL's first task counts.
            await asyncio.sleep(0)
            run.raise_if_stopping()
        self._total = len(tasks)
        self._client.is_out_of_time = run.out_of_time
        while not await self._watch(work, asyncio.create_task(self._all_hosts(work, tasks))):
            self._client.is_out_of_time = True  # Once more, to give the rest their reason.
            run.request_switch.turn_off()

    async def _watch(self, work: Work, working: asyncio.Task[None]) -> bool:
        """Shows and commits progress until the work ends. False if `max_time` runs out first."""
        run, self._done = self._run, 0
        try:
            while not working.done():
                run.stage = f"{work.doing}: {self._done:,} of {self._total:,}"
                await asyncio.wait([working], timeout=_WATCH_EVERY)
                requests = self._requests_before + self._client.requests
                await run.ledger.note(FOLLOWUP_REQUESTS, {"count": requests})
                await run.ledger.commit(run.seconds)
                run.raise_if_stopping()
                if run.out_of_time and not self._client.is_out_of_time:
                    return False
            working.result()
        finally:
            working.cancel()
            await asyncio.wait([working])
        return True

    async def _all_hosts(self, work: Work, tasks: TaskList) -> None:
        room = asyncio.Semaphore(self._client.most_at_once)
        async with asyncio.TaskGroup() as group:
            for host in tasks.hosts():
                await room.acquire()
                one = group.create_task(self._one_host(work, tasks.values(host)))
                one.add_done_callback(lambda _: room.release())

    async def _one_host(self, work: Work, tasks: Iterator[Any]) -> None:
        await asyncio.gather(
            *(self._in_turn(work, tasks) for _ in range(self._run.options.concurrency))
        )

    async def _in_turn(self, work: Work, tasks: Iterator[Any]) -> None:
        try:
            with contextlib.suppress(Abandoned):
                for task in tasks:
                    await work.do(task)
                    self._done += 1
                    await asyncio.sleep(0)  # Tasks that need no request must not hold up a signal.
        except Exception as error:
            self._run.fail(error)
