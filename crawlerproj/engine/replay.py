"""Passes on the pages stored before a resume, so that feeds and pipelines see the whole crawl."""

import asyncio
from typing import TYPE_CHECKING, Any

from scrapy import Request

from crawlerproj.engine.scrapy import compat
from crawlerproj.engine.scrapy.user_callback import call_parse_page, response_for
from crawlerproj.records import Page

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_AT_ONCE = 64


async def replay(run: "Run") -> None:
    crawler, room = run.crawler, asyncio.Semaphore(_AT_ONCE)
    if not run.resumed or run.joined or not crawler.settings.getbool("CRAWLERPROJ_REPLAY", True):
        return
    async with asyncio.TaskGroup() as tasks:
        for page, record in run.view.numbered_originals():
            await room.acquire()
            if compat.is_closing(crawler):
                break
            task = tasks.create_task(_pass_on(run, page, record))
            task.add_done_callback(lambda _: room.release())


async def _pass_on(run: "Run", page: int, record: Page) -> None:
    others: list[Any] = []
    if run.has_parse_page:
        response = response_for(record, run.view.body(page))
        others = await call_parse_page(run.crawler, response, record)
    # Its requests became links when the page was first read.
    for item in (record, *(it for it in others if not isinstance(it, Request))):
        await run.hooks.through_pipelines(item, None)
