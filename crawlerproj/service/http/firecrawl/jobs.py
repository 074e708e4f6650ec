"""Crawls and batch scrapes: starting, watching and cancelling them."""

import time
import uuid
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Header, Path, Query, Request, Response

from crawlerproj.service.components import Service
from crawlerproj.service.errors import conflict, not_found
from crawlerproj.service.http.auth import MayRead, MayRun, MayStop, TheService
from crawlerproj.service.http.bodies import JsonRoute, json_response
from crawlerproj.service.http.firecrawl import schemas
from crawlerproj.service.http.firecrawl.documents import Shape
from crawlerproj.service.http.firecrawl.failures import errors_in
from crawlerproj.service.http.firecrawl.paging import MOST_DOCUMENTS, page_of
from crawlerproj.service.http.firecrawl.requests import BatchScrape, Crawl
from crawlerproj.service.http.firecrawl.translation import translated
from crawlerproj.service.jobs.spec import Order
from crawlerproj.service.records import Job, Key, Product, Status, iso, new_id
from crawlerproj.service.store.database import Window

router = APIRouter(route_class=JsonRoute)

JobId = Annotated[str, Path(alias="id")]
Once = Annotated[str | None, Header(alias="x-idempotency-key", max_length=256)]

_PATHS: dict[str, str] = {Product.CRAWLER: "/v2/crawl", Product.BATCH: "/v2/batch/scrape"}
_STATUSES: dict[str, str] = {
    Status.QUEUED: "scraping",
    Status.RUNNING: "scraping",
    Status.STOPPING: "cancelled",
    Status.STOPPED: "cancelled",
    Status.FINISHED: "completed",
    Status.FAILED: "failed",
}
_NOT_SHOWN: Any = {"url": True, "origin": True, "scrape_options": {"headers"}}


@router.post("/crawl", response_model=schemas.Started)
async def start_crawl(
    body: Crawl, request: Request, key: MayRun, service: TheService, once: Once = None
) -> Response:
    """Needs `scrapers:run`."""
    ours = await translated(body, service.settings.max_pages)
    shape = Shape.of(body.scrape_options, ours.spellings, not body.deduplicate_similar_urls)
    options = body.model_dump(by_alias=True, exclude_unset=True, exclude=_NOT_SHOWN)
    job = _submit(service, key, await ours.order(service), once, shape, options)
    return _success(id=job.id, url=_url_of(job, request))


@router.post("/batch/scrape", response_model=schemas.Started)
async def start_batch_scrape(
    body: BatchScrape, request: Request, key: MayRun, service: TheService, once: Once = None
) -> Response:
    """Needs `scrapers:run`."""
    ours = await translated(body, service.settings.max_pages)
    job = _submit(service, key, await ours.order(service), once, Shape.of(body, ours.spellings), {})
    return _success(id=job.id, url=_url_of(job, request), invalidURLs=ours.invalid_urls)


@router.get("/crawl/active", response_model=schemas.ActiveCrawls)
async def list_active_crawls(key: MayRead, service: TheService) -> Response:
    """Those that were started through this API. Needs `scrapers:read`."""
    window = Window(per_page=service.store.jobs.count_unfinished(key.workspace))
    crawls = [
        {
            "id": job.id,
            "teamId": job.workspace,
            "url": job.input["urls"][0],
            "options": job.firecrawl["options"],
        }
        for status in (Status.RUNNING, Status.QUEUED)
        for job in service.store.jobs.listing(key.workspace, window, status=status)[0]
        if job.firecrawl and job.product == Product.CRAWLER
    ]
    return _success(crawls=crawls)


@router.get("/crawl/{id}", response_model=schemas.Progress)
@router.get("/batch/scrape/{id}", response_model=schemas.Progress)
async def get_status(
    job_id: JobId,
    request: Request,
    key: MayRead,
    service: TheService,
    skip: Annotated[int, Query(ge=0, le=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, description="A page never has over 100.")] = MOST_DOCUMENTS,
) -> Response:
    """With a page of documents. `next` is there while more may come. Needs `scrapers:read`."""
    job, shape = _find(service, key, job_id)
    most = min(limit, MOST_DOCUMENTS)
    page = await page_of(service.jobs, job, shape, skip, most)
    counters = await service.jobs.counters(job)
    completed = counters["billable_success"] if shape.with_twins else page.pages
    waiting = counters["total"] - counters["processed"] - counters["skipped"]
    query = f"?skip={page.next_skip}" + f"&limit={most}" * (most < MOST_DOCUMENTS)
    return _success(
        status=_STATUSES[job.status],
        completed=completed,
        total=completed + waiting,
        creditsUsed=counters["credits_spent"],
        expiresAt=iso((job.finished_at or time.time()) + service.settings.retention_hours * 3600),
        next=None if page.next_skip is None else _url_of(job, request) + query,
        warning=job.error,
        data=page.documents,
    )


@router.get("/crawl/{id}/errors", response_model=schemas.PageErrors)
@router.get("/batch/scrape/{id}/errors", response_model=schemas.PageErrors)
async def get_errors(job_id: JobId, key: MayRead, service: TheService) -> Response:
    """The pages that failed, and those that robots.txt forbids. Needs `scrapers:read`."""
    job, shape = _find(service, key, job_id)
    none_yet: dict[str, list[Any]] = {"errors": [], "robotsBlocked": []}
    return _success(**await service.jobs.read(job, lambda it: errors_in(it, shape), none_yet))


@router.delete("/crawl/{id}", response_model=schemas.Cancelled)
@router.delete("/batch/scrape/{id}", response_model=schemas.Cancelled)
async def cancel(job_id: JobId, key: MayStop, service: TheService) -> Response:
    """What it has collected stays. Needs `scrapers:stop`."""
    service.jobs.stop(_find(service, key, job_id)[0])
    return _success(status="cancelled")


def _submit(
    service: Service, key: Key, order: Order, once: str | None, shape: Shape, options: object
) -> Job:
    # An idempotency key makes the job's id, so the jobs themselves are the record of used keys.
    job_id = str(uuid.uuid5(uuid.NAMESPACE_OID, repr((key.workspace, once)))) if once else new_id()
    if service.store.jobs.get(key.workspace, job_id):
        raise conflict(f"The idempotency key was used already, for the job {job_id}.")
    kept = {"shape": asdict(shape), "options": options}
    return service.jobs.submit(key.workspace, order, id=job_id, firecrawl=kept)


def _find(service: Service, key: Key, job_id: str) -> tuple[Job, Shape]:
    job = service.jobs.get(key.workspace, job_id)
    if not job.firecrawl:
        raise not_found("job of Firecrawl's API")
    return job, Shape(**job.firecrawl["shape"])


def _url_of(job: Job, request: Request) -> str:
    """As the client reaches us. One that forges these headers misleads only itself."""

    def forwarded(name: str) -> str:
        return request.headers.get(f"x-forwarded-{name}", "").partition(",")[0].strip()

    scheme = forwarded("proto") or request.scope["scheme"]
    host = forwarded("host") or request.headers.get("host", "localhost")
    return f"{scheme}://{host}{forwarded('prefix').rstrip('/')}{_PATHS[job.product]}/{job.id}"


def _success(**fields: object) -> Response:
    return json_response({"success": True, **fields})
