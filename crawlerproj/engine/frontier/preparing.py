"""Gets hosts ready for their first page: looks up their names, then loads their rules."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from crawlerproj.engine.fetch.resolver import GuardedResolver
from crawlerproj.engine.fetch.robots import Origins
from crawlerproj.engine.frontier.frontier import Frontier
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.urls import hostname_of

_MOST_LOOKING_UP = 1024  # Hosts, with those that wait for a thread or for another try.
_OVERDUE = 1.0  # Seconds, after which a host that has not answered gives up its place.


class Preparations:
    """A look-up takes none of the places for requests, and robots.txt takes one only briefly."""

    def __init__(
        self, frontier: Frontier, origins: Origins, resolver: GuardedResolver | None, places: int
    ) -> None:
        self._frontier, self._origins, self._resolver = frontier, origins, resolver
        self._most_overdue = places
        self._looking_up: set[asyncio.Task[object]] = set()
        self._loading: set[asyncio.Task[object]] = set()
        self._overdue: set[asyncio.Task[object]] = set()  # A part of `_loading`.
        self._waiting: dict[HostQueue, None] = {}  # For their look-up to begin.
        self._advanced: dict[HostQueue, None] = {}
        self._error: BaseException | None = None
        frontier.on_stop(self._cancel)

    @property
    def places_taken(self) -> int:
        return len(self._loading) - min(len(self._overdue), self._most_overdue)

    def raise_error(self) -> None:
        """Raises what a step has raised. Its host would otherwise be prepared for ever."""
        if self._error:
            raise self._error

    def next_advanced(self) -> HostQueue | None:
        """A host that has finished a step. It goes first, while its connection is still open."""
        return _pop_first(self._advanced)

    def next_waiting(self) -> HostQueue | None:
        """A host whose look-up can begin now."""
        return _pop_first(self._waiting) if len(self._looking_up) < _MOST_LOOKING_UP else None

    def take_step(self, queue: HostQueue, origin: str) -> None:
        """Begins what an origin needs next. The caller has made sure of a free place."""
        resolver, hostname = self._resolver, hostname_of(queue.host)
        if resolver is None or resolver.knows(hostname):
            task = self._start(queue, self._origins.load_when_up(origin), self._loading)
            if resolver and resolver.look_ups.has_failed(hostname):
                self._note_overdue(task)  # It is still asked, since a proxy may know the name.
            else:
                timer = task.get_loop().call_later(_OVERDUE, self._note_overdue, task)
                task.add_done_callback(lambda _: timer.cancel())
        elif len(self._looking_up) < _MOST_LOOKING_UP:
            self._start(queue, resolver.look_ups.addresses(hostname), self._looking_up)
        else:
            self._waiting[queue] = None

    def _start(
        self, queue: HostQueue, step: Coroutine[Any, Any, object], tasks: set[asyncio.Task[object]]
    ) -> asyncio.Task[object]:
        def done(task: asyncio.Task[object]) -> None:
            tasks.remove(task)
            self._overdue.discard(task)
            if not task.cancelled():
                self._error = task.exception() or self._error
            queue.preparing = False
            self._advanced[queue] = None
            self._frontier.wake(queue)

        queue.preparing = True
        tasks.add(task := asyncio.create_task(step))
        task.add_done_callback(done)
        return task

    def _note_overdue(self, task: asyncio.Task[object]) -> None:
        if not task.done():
            self._overdue.add(task)
            self._frontier.changed.set()

    def _cancel(self) -> None:
        for task in self._looking_up | self._loading:
            task.cancel()


def _pop_first(queues: dict[HostQueue, None]) -> HostQueue | None:
    if first := next(iter(queues), None):
        del queues[first]
    return first
