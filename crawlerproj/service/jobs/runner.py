"""Takes jobs from the queue, a few at a time, and runs each to its end."""

import asyncio
import time
from typing import Any

from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.service.background import logger, run_periodically
from crawlerproj.service.errors import SERVICE_FAILED, ApiError
from crawlerproj.service.jobs import crawling
from crawlerproj.service.jobs.sign_in_failures import sign_in_failure
from crawlerproj.service.jobs.spec import build_spec
from crawlerproj.service.records import Event, Job, Product, Status
from crawlerproj.service.results.reader import counters_of
from crawlerproj.service.serializers import describe_job
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import Store
from crawlerproj.service.webhooks import WebhookManager
from crawlerproj.store.folder import LEDGER
from crawlerproj.store.settled import Totals

_START_INTERVAL = 0.25  # Seconds, so that a restart doesn't start every crawl at once.
_MAX_CRASHES = 3
_EVENTS = {Status.FINISHED: Event.FINISHED, Status.STOPPED: Event.STOPPED}


class Runner:
    """Starts queued jobs up to `max_running`, retries crashed crawls and records how each ends.

    A running slot is an asyncio task, so none can outlive its crawl or a restart.
    """

    def __init__(self, store: Store, settings: Settings, webhooks: WebhookManager) -> None:
        self._store, self._settings, self._webhooks = store, settings, webhooks
        self._active: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self.wake = asyncio.Event()

    async def run(self) -> None:
        """Runs jobs until cancelled. Crawls that this interrupts resume at the next start."""
        self._store.jobs.requeue_running()
        try:
            await run_periodically(self._start_waiting, 1, self.wake)
        finally:
            tasks = [task for task, _ in self._active.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def stop(self, job: Job) -> None:
        self._store.jobs.change(job, status=Status.STOPPING)
        if job.id in self._active:
            self._active[job.id][1].set()
        self.wake.set()

    async def _start_waiting(self) -> None:
        jobs = self._store.jobs
        for job in jobs.stopping():
            if job.id not in self._active:
                self._start(job).set()
        if len(self._active) < self._settings.max_running and (waiting := jobs.next_queued()):
            with self._store.transaction():
                is_first = waiting.started_at is None
                started_at = waiting.started_at or time.time()
                jobs.change(waiting, status=Status.RUNNING, started_at=started_at)
                if is_first:
                    self._publish(Event.STARTED, waiting, counters_of(Totals(), waiting))
            self._start(waiting)
            await asyncio.sleep(_START_INTERVAL)
            self.wake.set()

    def _start(self, job: Job) -> asyncio.Event:
        stop = asyncio.Event()
        self._active[job.id] = asyncio.create_task(self._run_job(job, stop)), stop
        return stop

    async def _run_job(self, job: Job, stop: asyncio.Event) -> None:
        try:
            error = await self._crawl(job, stop)
            path = self._settings.folder_of(job.id)
            summary = await asyncio.to_thread(crawling.finalize_job, path, job)
        except Exception:
            logger.exception("Job %s failed.", job.id)
            error, summary = SERVICE_FAILED, crawling.JobSummary(Totals(), [])
        while not self._record_end(job, summary, error or summary.error, stopped=stop.is_set()):
            await asyncio.sleep(5)
        del self._active[job.id]
        self.wake.set()

    async def _crawl(self, job: Job, stop: asyncio.Event) -> str | None:
        """Runs the job's crawl, resuming after crashes. Returns an error message if it gave up."""
        path = self._settings.folder_of(job.id)
        if job.site and not stop.is_set() and not (path / LEDGER).exists():
            earlier = self._store.jobs.last_successful_of(job.site)
            self._store.jobs.change(job, run=earlier.run + 1 if earlier else 1)
            if earlier:
                source = self._settings.folder_of(earlier.id)
                await asyncio.to_thread(crawling.copy_earlier_ledger, path, source)
        while not (await crawling.has_ended(path, job) or stop.is_set()):
            try:
                await crawling.crawl(await self._options(job), stop)
                if stop.is_set() or await crawling.has_ended(path, job):
                    break
                raise CrawlError("The crawl's process was interrupted.")
            except ApiError as api_error:  # The operator's settings have changed.
                return api_error.message
            except CrawlError as error:
                logger.warning("Job %s: %s", job.id, error)
                self._store.jobs.change(job, crashes=job.crashes + 1)
                failure = sign_in_failure(error)
                if failure and (job.crashes >= _MAX_CRASHES or not failure.may_pass):
                    return failure.message
                # Retry a failure to start too: a killed service's crawl may hold the folder.
                if job.crashes >= _MAX_CRASHES:
                    what = (
                        "could not start" if isinstance(error, UsageError) else "kept breaking off"
                    )
                    return f"The crawl {what}. The service's log says why."
                await asyncio.sleep(job.crashes)
        return None

    async def _options(self, job: Job) -> dict[str, Any]:
        request = self._store.jobs.request_of(job)
        spec = await build_spec(Product(job.product), request, self._settings)
        return spec.options | {"out": self._settings.folder_of(job.id)}

    def _record_end(
        self, job: Job, summary: crawling.JobSummary, error: str | None, *, stopped: bool
    ) -> bool:
        """Stores the job's final status and publishes its event. Returns whether that worked."""
        verdict = summary.verdict
        status = Status.STOPPED if stopped else Status.FAILED if error else Status.FINISHED
        try:
            with self._store.transaction():
                self._store.jobs.change(
                    job, status=status, finished_at=time.time(), verdict=verdict, error=error
                )
                counters = counters_of(summary.totals, job)
                self._store.jobs.change(job, counters=counters, files=summary.files)
                self._store.jobs.delete_request(job)
                self._publish(_EVENTS.get(status, Event.FAILED), job, counters)
        except CrawlError as write_error:
            logger.error("Job %s: %s", job.id, write_error)
            return False
        logger.info("Job %s %s.", job.id, status)
        return True

    def _publish(self, event: Event, job: Job, counters: dict[str, int]) -> None:
        self._webhooks.publish(job.workspace, event, describe_job(job, counters))
