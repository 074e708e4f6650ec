"""Dashboard routes that list jobs, show and stop one, and download its files."""

from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from crawlerproj.records import Outcome
from crawlerproj.service.components import Service
from crawlerproj.service.http.auth import MayRead, MayStop, ServiceDep
from crawlerproj.service.http.bodies import attachment
from crawlerproj.service.http.dashboard.notices import notices_of
from crawlerproj.service.http.dashboard.rendering import Paged, redirect_if_readable, render
from crawlerproj.service.jobs.batches import SKIPPED_COUNT, SKIPPED_ROWS
from crawlerproj.service.records import Job, Status
from crawlerproj.service.results.file_ids import FILE_CONTENTS, FILE_TYPES, FileId, with_report_page
from crawlerproj.service.results.reader import NOT_PAGES, Results
from crawlerproj.store.browsing import Browsing
from crawlerproj.store.settled import Row

router = APIRouter()

_LATEST = 6


class JobOverview(NamedTuple):
    collected: int = 0
    left_out: int = 0
    failed: int = 0
    latest: tuple[Row, ...] = ()
    notices: tuple[str, ...] = ()


@router.get("/jobs")
async def list_jobs(
    request: Request, key: MayRead, service: ServiceDep, window: Paged, status: Status | None = None
) -> Response:
    jobs, total = service.store.jobs.listing(key.workspace, window, status=status)
    rows = await with_counters(service, jobs)
    return render(request, "jobs", rows=rows, total=total, window=window, status=status)


@router.get("/jobs/{job_id}")
async def show_job(request: Request, job_id: str, key: MayRead, service: ServiceDep) -> Response:
    job = service.jobs.get(key.workspace, job_id)
    return render(
        request,
        "job",
        job=job,
        site=service.store.sites.get(key.workspace, job.site) if job.site else None,
        counters=await _counters(service, job),
        glance=None if job.expired else await service.jobs.read(job, _overview, JobOverview()),
        files=[
            (FILE_TYPES[kind], FileId(job.id, kind), contents)
            for kind, contents in FILE_CONTENTS.items()
            if kind in with_report_page(job.files)
        ],
        options={k: v for k, v in job.input.items() if k not in (SKIPPED_ROWS, SKIPPED_COUNT)},
    )


@router.post("/jobs/{job_id}/stop")
async def stop_job(request: Request, job_id: str, key: MayStop, service: ServiceDep) -> Response:
    job = service.jobs.get(key.workspace, job_id)
    service.jobs.stop(job)
    return redirect_if_readable(request, f"/jobs/{job.id}", "The job is stopping.")


@router.get("/files/{file_id}")
async def download(file_id: str, key: MayRead, service: ServiceDep) -> Response:
    return attachment(await service.downloads.find(key.workspace, file_id))


async def with_counters(service: Service, jobs: list[Job]) -> list[tuple[Job, dict[str, int]]]:
    return [(job, await _counters(service, job)) for job in jobs]


async def _counters(service: Service, job: Job) -> dict[str, int]:
    """Returns a job's counters, in which only what Left out calls a failure is one."""
    counters = await service.jobs.counters(job)
    failed = counters["non_billable_failed"] - counters.get(NOT_PAGES, 0)
    return counters | {"non_billable_failed": failed}


def _overview(results: Results) -> JobOverview:
    groups = Browsing(results.folder.database, results.job.run).uncollected()
    return JobOverview(
        results.view.page_count(),
        sum(group.size for group in groups if group.outcome is not Outcome.QUEUED),
        sum(group.size for group in groups if group.outcome is Outcome.FAILED),
        tuple(results.settled.rows(backwards=True, most=_LATEST)),
        tuple(notices_of(results, groups)),
    )
