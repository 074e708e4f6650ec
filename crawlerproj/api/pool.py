"""Warm processes for programs that scrape often, so that no scrape pays for Scrapy's import."""

import asyncio
import contextlib
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, Unpack
from weakref import WeakValueDictionary

from crawlerproj.api.keywords import Keywords
from crawlerproj.api.pace import SharedPace
from crawlerproj.api.pages import Page
from crawlerproj.api.scraping import scrape_options, scraped_page
from crawlerproj.api.workers import Worker
from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.urls import host_of, web_url

MAX_SECONDS = 300.0  # For a scrape with no `max_time`.
GRACE = 30.0  # Seconds beyond `max_time`, after which a worker is taken to hang.
ANSWERS_WITHIN = 5.0  # Seconds in which an idle worker must take up an order.


class ScrapeTimeout(CrawlError):
    """A scrape did not end when its time was up, and its worker was killed."""


class ScrapePool:
    """Runs up to `size` scrapes at once, in workers that start when they are first needed.

    Each scrape is a crawl of its own, and they share nothing but each host's pace. Use it on one
    event loop, in `async with` or with a call of `close`.
    """

    def __init__(self, size: int = 4) -> None:
        if size < 1:
            raise UsageError("size: should be at least 1")
        self._places = asyncio.Semaphore(size)
        # A slow host must leave a worker for the others.
        self._most_for_a_host = max(1, size - 1)
        self._hosts: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._pace = SharedPace()
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def pids(self) -> list[int]:
        """The workers' process ids."""
        return sorted(worker.pid for worker in self._workers)

    async def scrape(self, url: str, **options: Unpack[Keywords]) -> Page:
        """`crawlerproj.scrape`, in a warm worker. Cancelling it kills that worker."""
        with TemporaryDirectory(prefix="crawlerproj-") as folder:
            await self.scrape_into(Path(folder), {"urls": url, **options})
            return await asyncio.to_thread(scraped_page, Path(folder))

    async def scrape_into(self, folder: Path, arguments: Mapping[str, object]) -> None:
        """Scrapes into a folder that the caller reads and removes. Raises `CrawlError`."""
        options = await asyncio.to_thread(scrape_options, arguments)
        seconds = options.get("max_time") or MAX_SECONDS
        options |= {"out": str(folder.absolute()), "max_time": seconds}
        host = host_of(web_url(options["urls"][0]) or "")
        at_host = self._hosts.setdefault(host, asyncio.Semaphore(self._most_for_a_host))
        async with at_host, self._places:
            try:
                async with asyncio.timeout(seconds + GRACE):
                    await self._run(options)
            except TimeoutError:
                raise ScrapeTimeout(f"The scrape took more than {seconds:g} s.") from None

    async def close(self) -> None:
        """Ends every worker. Scrapes that are under way or waiting raise `CrawlError`."""
        self._closed = True
        self._idle.clear()
        await asyncio.gather(*map(self._retire, self._workers))

    async def _run(self, options: dict[str, Any]) -> None:
        worker = await self._begin(options)
        try:
            await worker.finish(self._pace)
        finally:
            if worker.is_fit and not self._closed:
                self._idle.append(worker)
            else:
                await self._retire(worker)

    async def _begin(self, options: dict[str, Any]) -> Worker:
        """Hands a crawl to the idle worker that was last used, or else to a new one."""
        while self._idle:
            # It may have died or frozen while idle, which is no fault of this scrape.
            with contextlib.suppress(CrawlError, TimeoutError):
                return await self._order(self._idle.pop(), options, ANSWERS_WITHIN)
        self._check_open()
        try:
            worker = await Worker.start()
        except OSError as error:
            raise CrawlError(f"Can't start a process for the scrape: {error}.") from None
        self._workers.add(worker)
        return await self._order(worker, options, None)

    async def _order(self, worker: Worker, options: dict[str, Any], within: float | None) -> Worker:
        try:
            self._check_open()
            async with asyncio.timeout(within):
                await worker.begin(options)
        except BaseException:
            await self._retire(worker)
            raise
        return worker

    async def _retire(self, worker: Worker) -> None:
        self._workers.discard(worker)
        await worker.close()

    def _check_open(self) -> None:
        if self._closed:
            raise CrawlError("The pool of scrape workers is closed.")
