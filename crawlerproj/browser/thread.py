"""The browser's own event loop, in a thread.

On Windows the crawl's selector loop can't start a subprocess, which Playwright's driver is. Every
system takes this path, so that there is one to test.
"""

import asyncio
import concurrent.futures
import dataclasses
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any, ParamSpec, TypeVar

from crawlerproj.browser.jobs import Access, SharedJar

if sys.platform == "win32":
    _new_loop = asyncio.ProactorEventLoop
else:
    _new_loop = asyncio.SelectorEventLoop  # Two of uvloop's can't start processes at once.

_P = ParamSpec("_P")
_T = TypeVar("_T")


class BrowserThread:
    """Runs coroutines for another loop, until it is closed."""

    def __init__(self) -> None:
        self._loop = _new_loop()
        self._closing = asyncio.Event()
        self._ended: concurrent.futures.Future[None] = concurrent.futures.Future()
        self._ended.set_running_or_notify_cancel()
        self._tasks: set[asyncio.Task[Any] | None] = set()
        threading.Thread(target=self._main, name="browser", daemon=True).start()

    async def run(self, work: Callable[[], Awaitable[_T]]) -> _T:
        """Awaits work in the thread. Cancelling this cancels that."""
        return await _awaited_on(self._loop, self._tracked)(work)

    async def close(self) -> None:
        """Ends the thread, once work that was cancelled has cleaned up."""
        if not self._ended.done():
            self._loop.call_soon_threadsafe(self._closing.set)
        await asyncio.wrap_future(self._ended)

    async def _tracked(self, work: Callable[[], Awaitable[_T]]) -> _T:
        self._tasks.add(task := asyncio.current_task())
        try:
            return await work()
        finally:
            self._tasks.discard(task)

    def _main(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve())
        finally:
            self._ended.set_result(None)

    async def _serve(self) -> None:
        await self._closing.wait()
        await asyncio.gather(*filter(None, self._tasks), return_exceptions=True)


def across_threads(access: Access) -> Access:
    """An `Access` for the browser's thread, which leaves the crawl's state to the present loop."""
    loop, jar = asyncio.get_running_loop(), access.jar
    return dataclasses.replace(
        access,
        addresses=_awaited_on(loop, access.addresses),
        may_open=_awaited_on(loop, access.may_open),
        jar=jar and SharedJar(_awaited_on(loop, jar.around), _awaited_on(loop, jar.put)),
    )


def _awaited_on(
    loop: asyncio.AbstractEventLoop, function: Callable[_P, Awaitable[_T]]
) -> Callable[_P, Awaitable[_T]]:
    async def call(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        async def there() -> _T:
            return await function(*args, **kwargs)

        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(there(), loop))

    return call
