"""Takes jobs from the queue, a few at a time, and sees each to its end."""

import asyncio
import time
from typing import Any

from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.service.background import logger, repeat
from crawlerproj.service.errors import SERVICE_FAILED, Refusal
from crawlerproj.service.jobs import crawling
from crawlerproj.service.jobs.spec import order_of
from crawlerproj.service.records import Event, Job, Product, Status
from crawlerproj.service.results.reader import counters_of
from crawlerproj.service.serializers import describe_job
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import Store
from crawlerproj.service.webhooks import Webhooks
from crawlerproj.store.folder import LEDGER
from crawlerproj.store.settled import Totals

_BETWEEN_STARTS = 0.25  # Seconds, so that a restart doesn't start every crawl at once.
_MOST_CRASHES = 3
_EVENTS = {Status.FINISHED: Event.FINISHED, Status.STOPPED: Event.STOPPED}


class Runner:
    """A permit is a task of this process, so none can outlive its crawl or a restart."""

    def __init__(self, store: Store, settings: Settings, webhooks: Webhooks) -> None:
        self._store, self._settings, self._webhooks = store, settings, webhooks
        self._attending: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self.wake = asyncio.Event()

    async def run(self) -> None:
        """When it is cancelled the crawls are interrupted, and go on at the next start."""
        self._store.jobs.requeue_running()
        try:
            await repeat(self._attend_to_waiting, 1, self.wake)
        finally:
            tasks = [task for task, _ in self._attending.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def stop(self, job: Job) -> None:
        self._store.jobs.change(job, status=Status.STOPPING)
        if job.id in self._attending:
            self._attending[job.id][1].set()
        self.wake.set()

    async def _attend_to_waiting(self) -> None:
        jobs = self._store.jobs
        for job in jobs.stopping():
            if job.id not in self._attending:
                self._attend(job).set()
        if len(self._attending) < self._settings.max_running and (waiting := jobs.next_in_line()):
            with self._store.transaction():
                is_first = waiting.started_at is None
                started_at = waiting.started_at or time.time()
                jobs.change(waiting, status=Status.RUNNING, started_at=started_at)
                if is_first:
                    self._announce(Event.STARTED, waiting, counters_of(Totals(), waiting))
            self._attend(waiting)
            await asyncio.sleep(_BETWEEN_STARTS)
            self.wake.set()

    def _attend(self, job: Job) -> asyncio.Event:
        stop = asyncio.Event()
        self._attending[job.id] = asyncio.create_task(self._see_through(job, stop)), stop
        return stop

    async def _see_through(self, job: Job, stop: asyncio.Event) -> None:
        try:
            error = await self._crawl(job, stop)
            path = self._settings.folder_of(job.id)
            conclusion = await asyncio.to_thread(crawling.conclude, path, job)
        except Exception:
            logger.exception("Job %s failed.", job.id)
            error, conclusion = SERVICE_FAILED, crawling.Conclusion(Totals(), [])
        while not self._ended(job, conclusion, error or conclusion.error, stopped=stop.is_set()):
            await asyncio.sleep(5)
        del self._attending[job.id]
        self.wake.set()

    async def _crawl(self, job: Job, stop: asyncio.Event) -> str | None:
        """Gives why it could not be brought to its end."""
        path = self._settings.folder_of(job.id)
        if job.site and not stop.is_set() and not (path / LEDGER).exists():
            earlier = self._store.jobs.last_good_of(job.site)
            self._store.jobs.change(job, run=earlier.run + 1 if earlier else 1)
            if earlier:
                source = self._settings.folder_of(earlier.id)
                await asyncio.to_thread(crawling.inherit, path, source)
        while not (await crawling.has_ended(path, job) or stop.is_set()):
            try:
                await crawling.crawl(await self._options(job), stop)
                if stop.is_set() or await crawling.has_ended(path, job):
                    break
                raise CrawlError("The crawl's process was interrupted.")
            except Refusal as refusal:  # The operator's settings have changed.
                return refusal.message
            except CrawlError as error:
                logger.warning("Job %s: %s", job.id, error)
                self._store.jobs.change(job, crashes=job.crashes + 1)
                # A refusal to start may pass too: a killed service's crawl may have the folder.
                if job.crashes >= _MOST_CRASHES:
                    what = (
                        "could not start" if isinstance(error, UsageError) else "kept breaking off"
                    )
                    return f"The crawl {what}. The service's log says why."
                await asyncio.sleep(job.crashes)
        return None

    async def _options(self, job: Job) -> dict[str, Any]:
        request = self._store.jobs.request_of(job)
        order = await order_of(Product(job.product), request, self._settings)
        return order.options | {"out": self._settings.folder_of(job.id)}

    def _ended(
        self, job: Job, conclusion: crawling.Conclusion, error: str | None, *, stopped: bool
    ) -> bool:
        """False if that could not be written."""
        verdict = conclusion.verdict
        status = Status.STOPPED if stopped else Status.FAILED if error else Status.FINISHED
        try:
            with self._store.transaction():
                self._store.jobs.change(
                    job, status=status, finished_at=time.time(), verdict=verdict, error=error
                )
                counters = counters_of(conclusion.totals, job)
                self._store.jobs.change(job, counters=counters, files=conclusion.files)
                self._store.jobs.forget_request(job)
                self._announce(_EVENTS.get(status, Event.FAILED), job, counters)
        except CrawlError as fault:
            logger.error("Job %s: %s", job.id, fault)
            return False
        logger.info("Job %s %s.", job.id, status)
        return True

    def _announce(self, event: Event, job: Job, counters: dict[str, int]) -> None:
        self._webhooks.announce(job.workspace, event, describe_job(job, counters))
