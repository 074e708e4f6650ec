"""REST routes that create, watch and stop jobs, and read their results."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Request
from starlette.datastructures import UploadFile

from crawlerproj.service.components import Service
from crawlerproj.service.errors import invalid_value
from crawlerproj.service.http.auth import MayRead, MayRun, MayStop, ServiceDep
from crawlerproj.service.http.bodies import JsonRoute, parse_json
from crawlerproj.service.http.rest.paging import Paged, many
from crawlerproj.service.http.rest.schemas import Job, Many, One, Result
from crawlerproj.service.jobs.batches import batch_of_good_rows, rows_of
from crawlerproj.service.jobs.requests import BatchRequest, CrawlRequest, as_given
from crawlerproj.service.jobs.spec import JobSpec
from crawlerproj.service.jobs.uploads import uploaded_rows, uploaded_urls
from crawlerproj.service.records import Product, Status
from crawlerproj.service.results.reader import Results
from crawlerproj.service.validation import parse_model
from crawlerproj.store.settled import Order

router = APIRouter(prefix="/scrapers", tags=["Jobs"], route_class=JsonRoute)

JobId = Annotated[str, Path(alias="jobId")]
Sort = Literal["createdAt", "-createdAt", "url", "-url", "depth", "-depth"]

_SORT_ORDERS: dict[str, Order] = {"createdAt": "time", "url": "url", "depth": "depth"}
_UPLOAD = {
    "type": "object",
    "required": ["file"],
    "properties": {
        "file": {"type": "string", "format": "binary", "description": "CSV, or a URL a line."},
        "options": {"type": "string", "description": "The other parameters, as a JSON object."},
    },
}
_BATCH_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": BatchRequest.model_json_schema()},
        "multipart/form-data": {"schema": _UPLOAD},
    },
}


@router.post("/crawler/jobs", status_code=201, response_model=One[Job])
async def create_crawl(body: CrawlRequest, key: MayRun, service: ServiceDep) -> Any:
    """Queues a crawl that follows links from the seeds. Needs `scrapers:run`."""
    spec = await service.build_spec(Product.CRAWLER, as_given(body))
    return {"data": await service.jobs.describe(service.jobs.submit(key.workspace, spec))}


@router.post(
    "/batch/jobs",
    status_code=201,
    response_model=One[Job],
    openapi_extra={"requestBody": _BATCH_BODY},
)
async def create_batch(request: Request, key: MayRun, service: ServiceDep) -> Any:
    """Queues a job for exactly the URLs of a list or an uploaded file. Needs `scrapers:run`."""
    is_upload = request.headers.get("content-type", "").startswith("multipart/form-data")
    spec = await (_uploaded if is_upload else _listed)(request, service)
    return {"data": await service.jobs.describe(service.jobs.submit(key.workspace, spec))}


@router.get("/jobs", response_model=Many[Job])
async def list_jobs(
    key: MayRead,
    service: ServiceDep,
    window: Paged,
    status: Status | None = None,
    site_id: str | None = None,
) -> Any:
    """Lists the workspace's jobs, newest first. Needs `scrapers:read`."""
    jobs, total = service.store.jobs.listing(key.workspace, window, status=status, site=site_id)
    return many([await service.jobs.describe(job) for job in jobs], total, window)


@router.get("/jobs/{jobId}", response_model=One[Job])
async def get_job(job_id: JobId, key: MayRead, service: ServiceDep) -> Any:
    """Returns a job's status, live counters and files. Needs `scrapers:read`."""
    return {"data": await service.jobs.describe(service.jobs.get(key.workspace, job_id))}


@router.delete("/jobs/{jobId}", response_model=One[Job])
async def stop_job(job_id: JobId, key: MayStop, service: ServiceDep) -> Any:
    """Stops a job. Pages that were still queued become `skipped`. Needs `scrapers:stop`."""
    job = service.jobs.get(key.workspace, job_id)
    service.jobs.stop(job)
    return {"data": await service.jobs.describe(job)}


@router.get("/jobs/{jobId}/results", response_model=Many[Result])
async def list_results(
    job_id: JobId, key: MayRead, service: ServiceDep, window: Paged, sort: Sort = "createdAt"
) -> Any:
    """Lists a result for each page that was processed or skipped. Needs `scrapers:read`."""
    job = service.jobs.get(key.workspace, job_id)
    order, backwards = _SORT_ORDERS[sort.lstrip("-")], sort.startswith("-")

    def read(results: Results) -> list[dict[str, Any]]:
        rows = results.settled.rows(
            order, backwards=backwards, skip=window.skip, most=window.per_page
        )
        return [results.item(row) for row in rows]

    items: list[dict[str, Any]] = await service.jobs.read(job, read, [])
    counters = await service.jobs.counters(job)
    return many(items, counters["processed"] + counters["skipped"], window)


async def _listed(request: Request, service: Service) -> JobSpec:
    body = parse_json(await request.body())
    if isinstance(body, dict) and body.get("skipInvalid") is True:
        rows = rows_of(parse_model(BatchRequest, body).urls)
        return await batch_of_good_rows(rows, body, "urls", service.settings)
    return await service.build_spec(Product.BATCH, body)


async def _uploaded(request: Request, service: Service) -> JobSpec:
    async with request.form(max_files=1) as form:
        file, text = form.get("file"), form.get("options") or "{}"
        if other := next((name for name in form if name not in ("file", "options")), None):
            raise invalid_value(other[:200], "belongs in the JSON object of the field `options`")
        if not isinstance(file, UploadFile):
            raise invalid_value("file", "should be an uploaded file")
        options = parse_json(text, "options") if isinstance(text, str) else None
        if not isinstance(options, dict) or "urls" in options:
            raise invalid_value("options", "should be a JSON object, without urls")
        content = await file.read()
    if options.get("skipInvalid") is True:
        rows = await uploaded_rows(content, file.filename)
        return await batch_of_good_rows(rows, options, "file", service.settings)
    urls = await uploaded_urls(content, file.filename)
    return await service.build_spec(Product.BATCH, options | {"urls": urls})
