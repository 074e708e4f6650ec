"""A crawl's process that runs while the server answers other calls."""

import asyncio

from crawlerproj.api.job import Job

_STOP_TIMEOUT = 1.5  # Clients give a server about two seconds to exit in.


class Background:
    """Starts a job at once. `task` is done when its process has ended."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.task = asyncio.create_task(job.advance_async())

    async def stop(self) -> None:
        """Asks the process to end, and kills it if it is slow to. Its ledger survives either."""
        if self.task.cancel() and (await asyncio.wait([self.task], timeout=_STOP_TIMEOUT))[1]:
            self._job.kill()
            await asyncio.wait([self.task])
