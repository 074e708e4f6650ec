"""The tabs of one Chromium, for as long as it lives."""

import asyncio
import contextlib
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

from crawlerproj.browser.blocking import Blocklist
from crawlerproj.browser.chromium import Chromium
from crawlerproj.browser.jobs import Access, Job, Rendered, RenderFault
from crawlerproj.browser.proxy import FilteringProxy
from crawlerproj.browser.tab import PAGES_PER_CONTEXT, Tab
from crawlerproj.browser.traffic import Traffic
from crawlerproj.options import Options
from crawlerproj.records import Reason, describe, failed

_OPEN_SECONDS = 30
_CLEAR_SECONDS = 2

_T = TypeVar("_T")


class BrowserLost(Exception):
    """The browser or its driver died or froze, most likely through no fault of this page."""


class Pool:
    _traffic: Traffic

    def __init__(
        self, options: Options, access: Access, executable: str, proxy: FilteringProxy
    ) -> None:
        self.lost = asyncio.Event()
        self._options = options
        self._access = access
        self._proxy = proxy
        self._chromium = Chromium(options, executable, proxy.port)
        self._idle: list[Tab] = []
        self._closing: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        await self._chromium.start()
        self._chromium.browser.on("disconnected", lambda _browser: self.lost.set())
        blocklist = Blocklist(self._options)
        self._traffic = Traffic(self._chromium.session, self._access, blocklist, self._proxy)
        await _unless(self.lost.wait(), self._traffic.start())

    async def render(self, job: Job) -> Rendered:
        try:
            return await _unless(self.lost.wait(), self._render(job))
        except Exception as error:
            if self.lost.is_set() or not await self._chromium.answers():
                self.lost.set()
                raise BrowserLost from error
            if isinstance(error, RenderFault | BrowserLost):
                raise
            raise RenderFault(
                failed(Reason.RENDER_ERROR, describe(error)), transient=True
            ) from error

    async def close(self) -> None:
        self.lost.set()
        if hasattr(self, "_traffic"):
            self._traffic.stop()
        for task in self._closing:
            task.cancel()
        await self._chromium.close()

    async def _render(self, job: Job) -> Rendered:
        tab = await self._take()
        try:
            try:
                async with asyncio.timeout(self._options.timeout + self._options.render_wait):
                    rendered = await _unless(tab.crash(), tab.render(job))
            except TimeoutError:
                detail = f"{tab.awaited} within {self._options.timeout:g} s"
                raise RenderFault(failed(Reason.TIMEOUT, detail), transient=True) from None
            except _Interrupted:
                fate = failed(Reason.RENDER_ERROR, "the tab crashed")
                raise RenderFault(fate, transient=True) from None
            if tab.pages < PAGES_PER_CONTEXT:
                with contextlib.suppress(Exception):  # A page that won't leave loses its tab.
                    async with asyncio.timeout(_CLEAR_SECONDS):
                        await tab.clear()
                    self._idle.append(tab)
            return rendered
        finally:
            if tab not in self._idle:
                self._discard(tab)

    async def _take(self) -> Tab:
        while self._idle:
            if not (tab := self._idle.pop()).has_crashed:
                return tab
            self._discard(tab)
        tab = Tab(self._options, self._access, self._traffic)
        try:
            async with asyncio.timeout(_OPEN_SECONDS):
                await _unless(tab.crash(), tab.open(self._chromium.browser))
        except BaseException as error:
            self._discard(tab)
            if isinstance(error, Exception):  # The page has not been near it.
                raise BrowserLost from error
            raise
        return tab

    def _discard(self, tab: Tab) -> None:
        if not self.lost.is_set():
            task = asyncio.create_task(tab.close())
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)


class _Interrupted(Exception):
    pass


async def _unless(mishap: Awaitable[object], work: Coroutine[Any, Any, _T]) -> _T:
    """The work's result, or `_Interrupted` as soon as the mishap happens."""
    watching, working = asyncio.ensure_future(mishap), asyncio.create_task(work)
    try:
        await asyncio.wait([watching, working], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            return working.result()
        raise _Interrupted
    finally:
        watching.cancel()
        working.cancel()
        # Work that fails while it is being abandoned is not worth a line in the log.
        working.add_done_callback(lambda task: task.cancelled() or task.exception())
