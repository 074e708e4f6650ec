"""The steps of one job's crawl, in its folder. Each is safe to repeat after a kill."""

import asyncio
from pathlib import Path
from typing import Any, NamedTuple

from crawlerproj.api.job import Job as CrawlJob
from crawlerproj.errors import CrawlError
from crawlerproj.records import Verdict
from crawlerproj.results.explain import in_words
from crawlerproj.service.background import logger
from crawlerproj.service.records import Job
from crawlerproj.service.results.files import write_result_files
from crawlerproj.service.results.reader import Results
from crawlerproj.store.folder import LEDGER, Folder, FolderInUse
from crawlerproj.store.settled import Totals

_STOP_TIMEOUT = 10.0
_LOCK_POLL_INTERVAL = 0.2
_NO_FILES = "The result files could not be written. The service's log says why."


class JobSummary(NamedTuple):
    """The totals, files and verdict that are recorded for a job when it ends."""

    totals: Totals
    files: list[str]
    verdict: Verdict | None = None
    error: str | None = None  # For the client.


async def crawl(options: dict[str, Any], stop: asyncio.Event, *, sampled: bool = False) -> None:
    """Runs a crawl until it ends, `stop` is set or the task is cancelled. Raises `CrawlError`."""
    job = await asyncio.to_thread(CrawlJob, options, sampled=sampled, progress=False)
    crawling, stopping = asyncio.create_task(job.advance_async()), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([crawling, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopping.cancel()
        if crawling.cancel() and (await asyncio.wait([crawling], timeout=_STOP_TIMEOUT))[1]:
            job.kill()
            await asyncio.wait([crawling])
    if not crawling.cancelled():
        crawling.result()


def copy_earlier_ledger(path: Path, earlier: Path) -> None:
    """Copies an earlier job's ledger into this job's folder, so that its crawl is a recrawl."""
    with Folder(earlier) as folder:
        path.mkdir(parents=True, exist_ok=True)
        partial = path / f"{LEDGER}.partial"
        partial.unlink(missing_ok=True)
        folder.copy_ledger(partial)
        partial.replace(path / LEDGER)


async def has_ended(path: Path, job: Job) -> bool:
    """Returns whether the job's run has a verdict in its ledger.

    First waits for any crawl that outlived the service to release the folder.
    """
    while True:
        try:
            return await asyncio.to_thread(_has_ended, path, job)
        except FolderInUse:
            await asyncio.sleep(_LOCK_POLL_INTERVAL)


def finalize_job(path: Path, job: Job) -> JobSummary:
    """Seals the job's results, writes its result files and returns its summary.

    If only the files can't be written, the job keeps its counters and its paged results.
    """
    with Folder(path, lock=True, create=True) as folder:
        results, run = Results(folder, job), folder.runs.numbered(job.run)
        results.settled.seal()
        totals, verdict = results.settled.totals(), run.verdict if run else None
        try:
            files = write_result_files(results)
        except CrawlError as write_error:
            logger.error("Job %s: %s", job.id, write_error)
            return JobSummary(totals, [], verdict, _NO_FILES)
        error = _no_pages_message(results) if verdict is Verdict.FAILED else None
        return JobSummary(totals, files, verdict, error)


def _no_pages_message(results: Results) -> str:
    first = next(results.settled.rows(), None)
    return "No page was collected" + (f": {first.url} {in_words(first.fate)}." if first else ".")


def _has_ended(path: Path, job: Job) -> bool:
    with Folder(path, lock=True, create=True) as folder:
        run = folder.runs.numbered(job.run)
        return bool(run and run.verdict)
