"""Renders pages for any number of callers, and replaces the browser when it dies."""

import asyncio
import contextlib
import os
import re

from crawlerproj.browser.chromium import NO_SANDBOX
from crawlerproj.browser.jobs import Access, Job, Rendered, RenderFault
from crawlerproj.browser.pool import BrowserLost, Pool
from crawlerproj.browser.proxy import FilteringProxy
from crawlerproj.options import Options
from crawlerproj.records import Reason, describe, failed, printable

_MOST_TABS = 8
_LAUNCH_TRIES = 3
_DEATHS_BEFORE_SUSPICION = 2
_MOST_DEATHS = 6
_ABOUT_SANDBOX = re.compile(r"sandbox|new namespace", re.IGNORECASE)
_LAST_WORDS = re.compile(r"\[err\] (?:\[.*?\] )?(.+)")
_SANDBOX_ADVICE = (
    "its sandbox needs user namespaces. Allow them, or set "
    f"{NO_SANDBOX}=1 if you trust the sites that you crawl"
)


class Renderer:
    """Chromium is started by the first page that needs it."""

    def __init__(self, options: Options, access: Access, executable: str) -> None:
        self._options = options
        self._access = access
        self._executable = executable
        self._proxy = FilteringProxy(access, verify_tls=options.verify_tls)
        # More tabs than this only slow each other down, and each page's clock is running.
        self._tabs = asyncio.Semaphore(min(_MOST_TABS, max(4, 2 * (os.cpu_count() or 1))))
        self._suspects = asyncio.Lock()
        self._pool: Pool | None = None
        self._launch: asyncio.Task[None] | None = None
        self._has_run = False
        self._refusal: RenderFault | None = None

    async def render(self, job: Job) -> Rendered:
        """Raises `RenderFault`. `timeout` counts from when the page has a tab."""
        async with self._tabs:
            for deaths in range(_MOST_DEATHS):
                # One of the pages that keep dying together may be the cause: they take turns.
                suspect = deaths >= _DEATHS_BEFORE_SUSPICION
                with contextlib.suppress(BrowserLost):
                    async with self._suspects if suspect else contextlib.nullcontext():
                        return await (await self._running_pool()).render(job)
        detail = f"the browser died {_MOST_DEATHS} times with this page open"
        raise RenderFault(failed(Reason.RENDER_ERROR, detail), transient=True)

    async def close(self) -> None:
        """Ends the browser, and fails the pages that are still in it."""
        fate = failed(Reason.RENDER_ERROR, "the browser was closed")
        self._refusal = RenderFault(fate, transient=True)
        if self._launch:
            self._launch.cancel()
            await asyncio.wait([self._launch])
        await self._retire()
        await self._proxy.close()

    async def _running_pool(self) -> Pool:
        launching = self._launch and not self._launch.done()
        if not (self._refusal or launching) and (not self._pool or self._pool.lost.is_set()):
            self._launch = asyncio.create_task(self._relaunch())
        if self._launch and not self._launch.done():
            await asyncio.wait([self._launch])  # Which goes on if this caller is cancelled.
        if self._refusal:
            raise RenderFault(self._refusal.fate, transient=self._refusal.transient)
        if not self._pool:
            raise BrowserLost
        return self._pool

    async def _relaunch(self) -> None:
        for _ in range(_LAUNCH_TRIES):
            await self._retire()
            try:
                await self._proxy.start()
                self._pool = Pool(self._options, self._access, self._executable, self._proxy)
                await self._pool.start()
            except Exception as error:
                detail = f"{self._executable} did not start: {why_not_started(error)}"
            else:
                self._has_run = True
                return
        await self._retire()
        if not self._has_run:
            self._refusal = RenderFault(failed(Reason.NEEDS_BROWSER, detail), transient=False)

    async def _retire(self) -> None:
        if self._pool:
            await self._pool.close()
            self._pool = None


def why_not_started(error: Exception) -> str:
    """Playwright's message is a whole log, in which the browser's own complaint says most."""
    complaints = _LAST_WORDS.findall(str(error))
    # Playwright puts words of its own in place of the commonest complaints about the sandbox.
    if "sandboxing failed" in str(error) or any(map(_ABOUT_SANDBOX.search, complaints)):
        return _SANDBOX_ADVICE
    if complaints:
        return printable(complaints[-1])
    return describe(error).partition(" Browser logs:")[0]
