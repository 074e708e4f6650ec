"""The job operations that all three front ends offer."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from crawlerproj.service.errors import conflict, expired, not_found, too_many
from crawlerproj.service.jobs.runner import Runner
from crawlerproj.service.jobs.spec import JobSpec
from crawlerproj.service.records import Job, Status
from crawlerproj.service.results.reader import Results, counters_of, results_in
from crawlerproj.service.serializers import JsonObject, describe_job
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import Store
from crawlerproj.store.settled import Totals

T = TypeVar("T")


class JobManager:
    """Submits, finds, stops and reads jobs. Each method may raise `ApiError`."""

    def __init__(self, store: Store, settings: Settings, runner: Runner) -> None:
        self._store, self._settings, self._runner = store, settings, runner

    def submit(self, workspace: str, spec: JobSpec, *, capped: bool = True, **fields: Any) -> Job:
        """Queues a job, with `fields` as further fields of `Job`.

        If `capped`, the workspace's limit on unfinished jobs applies.
        """
        active, maximum = (
            self._store.jobs.count_unfinished(workspace),
            self._settings.max_unfinished,
        )
        if capped and active >= maximum:
            raise too_many(active, maximum, "jobs")
        job = Job(workspace=workspace, product=spec.product, input=spec.input, **fields)
        self._store.jobs.queue(job, spec.request)
        self._runner.wake.set()
        return job

    def get(self, workspace: str, job: str) -> Job:
        if found := self._store.jobs.get(workspace, job):
            return found
        raise not_found("job")

    def stop(self, job: Job) -> None:
        if job.has_ended and job.status != Status.STOPPED:
            raise conflict(f"The job has {job.status} already.", status=job.status, job_id=job.id)
        if not job.has_ended:
            self._runner.stop(job)

    async def read(self, job: Job, reader: Callable[[Results], T], default: T) -> T:
        """Calls `reader` on the job's results in a thread. Returns `default` if none exist yet."""
        if job.expired:
            raise expired()

        def read() -> T:
            with results_in(self._settings.folder_of(job.id), job) as results:
                return reader(results) if results else default

        return await asyncio.to_thread(read)

    async def counters(self, job: Job) -> dict[str, int]:
        if job.counters is not None:
            return job.counters
        return counters_of(await self.read(job, lambda it: it.settled.totals(), Totals()), job)

    async def describe(self, job: Job) -> JsonObject:
        return describe_job(job, await self.counters(job))
