"""The browser's own loop."""

import asyncio
import threading

import pytest
from test_renderer import access_to, app, shown

from crawlerproj.browser.renderer import Renderer
from crawlerproj.browser.thread import BrowserThread, across_threads
from crawlerproj.options import Options


class LoopWithoutProcesses(asyncio.SelectorEventLoop):
    """As the selector loop is on Windows."""

    async def subprocess_exec(self, *_args, **_kwargs):
        raise NotImplementedError


def test_a_loop_that_cannot_start_processes_can_render(chromium, serve):
    site = serve({"/text": "fetched"})

    async def run():
        thread = BrowserThread()
        renderer = Renderer(Options(), across_threads(access_to(site)), chromium)
        try:
            return await thread.run(lambda: renderer.render(app(site, "get('/text').then(show)")))
        finally:
            await thread.run(renderer.close)
            await thread.close()

    with asyncio.Runner(loop_factory=LoopWithoutProcesses) as runner:
        assert shown(runner.run(run())) == "fetched"


def test_closing_waits_for_cancelled_work_to_clean_up():
    began, cleaned = threading.Event(), threading.Event()

    async def work():
        began.set()
        try:
            await asyncio.sleep(60)
        finally:
            await asyncio.sleep(0.05)
            cleaned.set()

    async def run():
        thread = BrowserThread()
        task = asyncio.create_task(thread.run(work))
        await asyncio.to_thread(began.wait)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await thread.close()

    asyncio.run(run())
    assert cleaned.is_set()
