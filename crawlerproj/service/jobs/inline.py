"""Runs the short crawls whose client waits for the response: scrapes, maps and previews."""

import asyncio
import shutil
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from crawlerproj.api.pool import ScrapePool, ScrapeTimeout
from crawlerproj.errors import CrawlError, StorageError
from crawlerproj.options import Options
from crawlerproj.preview.report import Preview, for_the_sample, preview_of
from crawlerproj.service.background import logger
from crawlerproj.service.errors import ApiError, invalid_value, too_many
from crawlerproj.service.jobs import crawling
from crawlerproj.service.jobs.sign_in_failures import sign_in_failure
from crawlerproj.service.jobs.spec import JobSpec
from crawlerproj.service.records import Job
from crawlerproj.service.results.reader import Results, results_in
from crawlerproj.service.settings import Settings
from crawlerproj.urls import Base, web_url

T = TypeVar("T")

MAX_SECONDS = 300
_MAX_CONCURRENT = 4  # Separate from the queue's slots, which long crawls may hold for hours.
_GRACE = 30


class InlineJobs:
    """Runs short crawls outside the job queue, each in a temporary folder."""

    def __init__(self, settings: Settings) -> None:
        # The folder's name is fixed, so that an earlier version's leftovers are removed too.
        self._settings, self._root = settings, settings.data / "errands"
        self._permits = asyncio.Semaphore(_MAX_CONCURRENT)
        self._pool = ScrapePool(_MAX_CONCURRENT)
        self._unfinished: Counter[str] = Counter()
        shutil.rmtree(self._root, ignore_errors=True)

    async def run(
        self,
        workspace: str,
        spec: JobSpec,
        reader: Callable[[Results], T],
        *,
        sampled: bool = False,
    ) -> T:
        """Crawls, calls `reader` on the results in a thread, and then deletes them."""

        async def crawl(path: Path, seconds: float) -> None:
            options = spec.options | {"out": path, "max_time": seconds}
            async with self._permits, asyncio.timeout(seconds + _GRACE):
                await crawling.crawl(options, asyncio.Event(), sampled=sampled)

        return await self._in_folder(workspace, spec, crawl, reader)

    async def scrape(self, workspace: str, spec: JobSpec, reader: Callable[[Results], T]) -> T:
        """`run` for a spec of one page, in a warm worker."""

        async def crawl(path: Path, seconds: float) -> None:
            await self._pool.scrape_into(path, spec.options | {"max_time": seconds})

        return await self._in_folder(workspace, spec, crawl, reader)

    async def close(self) -> None:
        """Ends the warm workers."""
        await self._pool.close()

    async def _in_folder(
        self,
        workspace: str,
        spec: JobSpec,
        crawl: Callable[[Path, float], Awaitable[None]],
        reader: Callable[[Results], T],
    ) -> T:
        if (active := self._unfinished[workspace]) >= self._settings.max_unfinished:
            raise too_many(active, self._settings.max_unfinished, "scrapes, maps and previews")
        job = Job(workspace=workspace, product=spec.product, input=spec.input)
        path = self._root / job.id
        seconds = min(spec.options.get("max_time") or MAX_SECONDS, MAX_SECONDS)

        def read() -> T:
            with results_in(path, job) as results:
                assert results
                results.settled.seal()
                return reader(results)

        self._unfinished[workspace] += 1
        try:
            await _with_api_errors(crawl(path, seconds), seconds + _GRACE)
            return await asyncio.to_thread(read)
        finally:
            self._unfinished[workspace] -= 1
            await asyncio.to_thread(shutil.rmtree, path, ignore_errors=True)

    async def preview(self, workspace: str, spec: JobSpec, like: Sequence[str] = ()) -> Preview:
        """Crawls a sample of a site, to show what the spec's rules would collect.

        `like` holds URLs or paths of example pages of the kind to collect.
        """
        options = await asyncio.to_thread(Options.model_validate, spec.options)
        base = Base(web_url(options.urls[0]) or options.urls[0])
        examples = [url for url in map(base.resolve, like) if url]
        if len(examples) < len(like):
            raise invalid_value("like", "should be URLs, or paths on the first seed's site")
        without_models = {"classify": "off", "rewrite": False}
        sample = replace(spec, options=spec.options | for_the_sample((), options) | without_models)
        try:
            return await self.run(
                workspace, sample, lambda it: preview_of(it.view, options, examples), sampled=True
            )
        except StorageError:  # The service's own failure, whose message names the server's files.
            raise
        except CrawlError as error:
            raise ApiError(422, "NOTHING_TO_PREVIEW", str(error)) from None


async def _with_api_errors(crawl: Awaitable[None], seconds: float) -> None:
    try:
        await crawl
    except (TimeoutError, ScrapeTimeout):
        raise ApiError(408, "TIMEOUT", f"The crawl took more than {seconds:g} s.") from None
    except CrawlError as error:
        logger.warning("%s", error)
        failure = sign_in_failure(error)
        message = failure.message if failure else "The crawl broke off. The log says why."
        raise ApiError(503, "CRAWL_FAILED", message) from None
