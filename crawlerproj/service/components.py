"""Wires together the service's components, which the three HTTP front ends share."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

from crawlerproj.service.jobs.inline import InlineJobs
from crawlerproj.service.jobs.manager import JobManager
from crawlerproj.service.jobs.retention import enforce_retention
from crawlerproj.service.jobs.runner import Runner
from crawlerproj.service.jobs.spec import JobSpec, build_spec
from crawlerproj.service.records import Product
from crawlerproj.service.results.downloads import Downloads
from crawlerproj.service.settings import Settings
from crawlerproj.service.sites.manager import SiteManager
from crawlerproj.service.store import Store
from crawlerproj.service.webhooks import WebhookManager

# Python's default is 6 on two cores, which slow name look-ups or jobs that are ending would fill.
_THREADS = 128


class Service:
    """Holds the store and the job, site and webhook managers. Use it only on the event loop."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.store = settings, Store(settings.data)
        self.webhooks = WebhookManager(self.store, settings)
        self._runner = Runner(self.store, settings, self.webhooks)
        self.jobs = JobManager(self.store, settings, self._runner)
        self.sites = SiteManager(self.store, settings, self.jobs)
        self.downloads = Downloads(self.store, settings, self.jobs)
        self.inline_jobs = InlineJobs(settings)

    async def build_spec(self, product: Product, body: object) -> JobSpec:
        """Validates a body in the REST API's format into a `JobSpec`. Raises `ApiError`."""
        return await build_spec(product, body, self.settings)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Runs the background tasks while the context is open, then closes the store."""
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        retention = enforce_retention(self.store, self.settings)
        loops = (self._runner.run(), self.webhooks.run(), self.sites.run(), retention)
        tasks = [asyncio.create_task(loop) for loop in loops]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await self.inline_jobs.close()
            self.store.close()
