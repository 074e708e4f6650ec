"""Dashboard routes that start a crawl or a batch, and preview a crawl's rules."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.datastructures import UploadFile

from crawlerproj.inputs.url_lists import Listed, Unusable
from crawlerproj.service.errors import invalid_value
from crawlerproj.service.http.auth import MayRun, ServiceDep
from crawlerproj.service.http.dashboard.forms import Field, Form, posted_text
from crawlerproj.service.http.dashboard.option_fields import OPTION_FIELDS, PAGE_FIELDS
from crawlerproj.service.http.dashboard.option_values import request_of
from crawlerproj.service.http.dashboard.rendering import redirect_if_readable, render
from crawlerproj.service.http.dashboard.reruns import earlier_job, starting_values
from crawlerproj.service.jobs.batches import batch_of_good_rows
from crawlerproj.service.jobs.uploads import uploaded_rows
from crawlerproj.service.records import Job, Product

router = APIRouter(prefix="/new")

From = Annotated[str, Query(alias="from", max_length=200)]

_CRAWL_FIELDS = (
    *OPTION_FIELDS,
    Field(
        "like", "A page of the kind to collect", "code", "A URL or a path. It guides the preview."
    ),
)
_BATCH_FIELDS = (
    Field("list", "URLs", "lines", "One on each line.", aliases=("urls",)),
    Field("file", "Or a file", "file", "Text with a URL on each line, or CSV with a `url` column."),
    *(it for it in OPTION_FIELDS if it.name == "only"),
    *PAGE_FIELDS,
)


@router.get("/crawl")
async def crawl_form(
    request: Request, key: MayRun, service: ServiceDep, job_id: From = ""
) -> Response:
    earlier = earlier_job(service, key, job_id)
    form = Form(_CRAWL_FIELDS, await starting_values(service, earlier.job))
    return render(request, "new_crawl", form=form, earlier=earlier)


@router.post("/crawl")
async def start_or_preview(request: Request, key: MayRun, service: ServiceDep) -> Response:
    form, intent = await Form.posted(request, _CRAWL_FIELDS), await posted_text(request, "intent")
    earlier = earlier_job(service, key, await posted_text(request, "from"))
    if intent == "adopt":
        for rule in ("target", "delimiter", "only"):
            form.values[rule] = await posted_text(request, f"proposed_{rule}")
        return render(request, "new_crawl", form=form, earlier=earlier, adopted=True)
    with form.catching_errors():
        spec = await service.build_spec(Product.CRAWLER, request_of(form, earlier.request))
        if intent != "preview":
            return redirect_to_job(request, service.jobs.submit(key.workspace, spec))
        preview = await service.inline_jobs.preview(
            key.workspace, spec, form.values["like"].split()
        )
        return render(request, "new_crawl", form=form, earlier=earlier, preview=preview)
    return render(request, "new_crawl", form=form, earlier=earlier)


@router.get("/batch")
async def batch_form(
    request: Request, key: MayRun, service: ServiceDep, job_id: From = ""
) -> Response:
    earlier = earlier_job(service, key, job_id)
    values = await starting_values(service, earlier.job)
    form = Form(_BATCH_FIELDS, values | {"list": values["urls"]})
    return render(request, "new_batch", form=form, earlier=earlier)


@router.post("/batch")
async def start_batch(request: Request, key: MayRun, service: ServiceDep) -> Response:
    form = await Form.posted(request, _BATCH_FIELDS)
    earlier = earlier_job(service, key, await posted_text(request, "from"))
    with form.catching_errors():
        body = request_of(form, earlier.request)
        field, rows = await _batch_rows(request, form.values["list"])
        spec = await batch_of_good_rows(rows, body, field, service.settings)
        return redirect_to_job(request, service.jobs.submit(key.workspace, spec))
    return render(request, "new_batch", form=form, earlier=earlier)


def redirect_to_job(request: Request, job: Job) -> Response:
    return redirect_if_readable(request, f"/jobs/{job.id}", f"Job {job.id} is queued.")


async def _batch_rows(request: Request, pasted: str) -> tuple[str, list[Listed | Unusable]]:
    """Returns the name of the field that holds the list, and its rows."""
    file = (await request.form()).get("file")
    if isinstance(file, UploadFile) and file.filename:
        if pasted:
            raise invalid_value("file", "give a list or a file, not both")
        return "file", await uploaded_rows(await file.read(), file.filename)
    if not pasted:
        raise invalid_value("list", "paste some URLs, or choose a file")
    return "list", await uploaded_rows(pasted.encode(), None, "list")
