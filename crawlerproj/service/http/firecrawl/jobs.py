"""Firecrawl's routes that start, watch and cancel crawls and batch scrapes."""

import time
import uuid
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Header, Path, Query, Request, Response

from crawlerproj.service.components import Service
from crawlerproj.service.errors import conflict, not_found
from crawlerproj.service.http.auth import MayRead, MayRun, MayStop, ServiceDep
from crawlerproj.service.http.bodies import JsonRoute, json_response
from crawlerproj.service.http.firecrawl import schemas
from crawlerproj.service.http.firecrawl.documents import DocumentOptions
from crawlerproj.service.http.firecrawl.failures import errors_in
from crawlerproj.service.http.firecrawl.paging import MAX_DOCUMENTS, page_of
from crawlerproj.service.http.firecrawl.requests import BatchScrape, Crawl
from crawlerproj.service.http.firecrawl.translation import translate
from crawlerproj.service.jobs.spec import JobSpec
from crawlerproj.service.records import Job, Key, Product, Status, iso, new_id
from crawlerproj.service.store.database import PageWindow

router = APIRouter(route_class=JsonRoute)

JobId = Annotated[str, Path(alias="id")]
IdempotencyKey = Annotated[str | None, Header(alias="x-idempotency-key", max_length=256)]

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
    body: Crawl,
    request: Request,
    key: MayRun,
    service: ServiceDep,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Queues a crawl from one URL. Needs `scrapers:run`."""
    rest_body = await translate(body, service.settings.max_pages)
    doc_options = DocumentOptions.of(
        body.scrape_options, rest_body.spellings, not body.deduplicate_similar_urls
    )
    options = body.model_dump(by_alias=True, exclude_unset=True, exclude=_NOT_SHOWN)
    job = _submit(
        service, key, await rest_body.build_spec(service), idempotency_key, doc_options, options
    )
    return _success(id=job.id, url=_url_of(job, request))


@router.post("/batch/scrape", response_model=schemas.Started)
async def start_batch_scrape(
    body: BatchScrape,
    request: Request,
    key: MayRun,
    service: ServiceDep,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Queues a scrape of a list of URLs. Needs `scrapers:run`."""
    rest_body = await translate(body, service.settings.max_pages)
    job = _submit(
        service,
        key,
        await rest_body.build_spec(service),
        idempotency_key,
        DocumentOptions.of(body, rest_body.spellings),
        {},
    )
    return _success(id=job.id, url=_url_of(job, request), invalidURLs=rest_body.invalid_urls)


@router.get("/crawl/active", response_model=schemas.ActiveCrawls)
async def list_active_crawls(key: MayRead, service: ServiceDep) -> Response:
    """Lists the unfinished crawls that were started through this API. Needs `scrapers:read`."""
    window = PageWindow(per_page=service.store.jobs.count_unfinished(key.workspace))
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
    service: ServiceDep,
    skip: Annotated[int, Query(ge=0, le=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, description="A page never has over 100.")] = MAX_DOCUMENTS,
) -> Response:
    """Returns a job's status, with a page of its documents. Needs `scrapers:read`.

    `next` is there while more may come.
    """
    job, doc_options = _find(service, key, job_id)
    maximum = min(limit, MAX_DOCUMENTS)
    page = await page_of(service.jobs, job, doc_options, skip, maximum)
    counters = await service.jobs.counters(job)
    completed = counters["billable_success"] if doc_options.with_twins else page.pages
    waiting = counters["total"] - counters["processed"] - counters["skipped"]
    query = f"?skip={page.next_skip}" + f"&limit={maximum}" * (maximum < MAX_DOCUMENTS)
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
async def get_errors(job_id: JobId, key: MayRead, service: ServiceDep) -> Response:
    """Lists the pages that failed, and those that robots.txt forbids. Needs `scrapers:read`."""
    job, doc_options = _find(service, key, job_id)
    none_yet: dict[str, list[Any]] = {"errors": [], "robotsBlocked": []}
    return _success(**await service.jobs.read(job, lambda it: errors_in(it, doc_options), none_yet))


@router.delete("/crawl/{id}", response_model=schemas.Cancelled)
@router.delete("/batch/scrape/{id}", response_model=schemas.Cancelled)
async def cancel(job_id: JobId, key: MayStop, service: ServiceDep) -> Response:
    """Cancels a job, and keeps what it has collected. Needs `scrapers:stop`."""
    service.jobs.stop(_find(service, key, job_id)[0])
    return _success(status="cancelled")


def _submit(
    service: Service,
    key: Key,
    spec: JobSpec,
    idempotency_key: str | None,
    doc_options: DocumentOptions,
    options: object,
) -> Job:
    # An idempotency key makes the job's id, so the jobs themselves are the record of used keys.
    job_id = (
        str(uuid.uuid5(uuid.NAMESPACE_OID, repr((key.workspace, idempotency_key))))
        if idempotency_key
        else new_id()
    )
    if service.store.jobs.get(key.workspace, job_id):
        raise conflict(f"The idempotency key was used already, for the job {job_id}.")
    kept = {"shape": asdict(doc_options), "options": options}
    return service.jobs.submit(key.workspace, spec, id=job_id, firecrawl=kept)


def _find(service: Service, key: Key, job_id: str) -> tuple[Job, DocumentOptions]:
    job = service.jobs.get(key.workspace, job_id)
    if not job.firecrawl:
        raise not_found("job of Firecrawl's API")
    return job, DocumentOptions(**job.firecrawl["shape"])


def _url_of(job: Job, request: Request) -> str:
    """Builds a job's status URL as the client reaches it, through any proxy.

    A client that forges the forwarding headers misleads only itself.
    """

    def forwarded(name: str) -> str:
        return request.headers.get(f"x-forwarded-{name}", "").partition(",")[0].strip()

    scheme = forwarded("proto") or request.scope["scheme"]
    host = forwarded("host") or request.headers.get("host", "localhost")
    return f"{scheme}://{host}{forwarded('prefix').rstrip('/')}{_PATHS[job.product]}/{job.id}"


def _success(**fields: object) -> Response:
    return json_response({"success": True, **fields})
