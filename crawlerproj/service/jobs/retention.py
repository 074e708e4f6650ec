"""Deletes a job's results after the retention period, and its record after six months."""

import asyncio
import shutil
import time

from crawlerproj.service.background import run_periodically
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import Store

_JOB_RETENTION = 183 * 24 * 3600
_DELIVERY_RETENTION = 30 * 24 * 3600


async def enforce_retention(store: Store, settings: Settings) -> None:
    kept_for = settings.retention_hours * 3600

    async def sweep() -> None:
        now = time.time()
        for job in store.jobs.due_to_expire(now - kept_for):
            folder = settings.folder_of(job.id)
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
            store.jobs.change(job, expired=True, files=[])
        store.jobs.delete_before(now - _JOB_RETENTION)
        store.deliveries.delete_before(now - _DELIVERY_RETENTION)

    await run_periodically(sweep, min(max(kept_for / 10, 1), 60))
