"""Dashboard routes that start a crawl or a batch, and preview a crawl's rules."""

from fastapi import APIRouter, Request, Response
from starlette.datastructures import UploadFile

from crawlerproj.service.errors import ApiError, invalid_value
from crawlerproj.service.http.auth import MayRun, ServiceDep
from crawlerproj.service.http.dashboard.forms import Field, Form, posted_text
from crawlerproj.service.http.dashboard.option_fields import OPTION_FIELDS, PAGE_FIELDS
from crawlerproj.service.http.dashboard.option_values import default_values, request_of
from crawlerproj.service.http.dashboard.rendering import redirect_if_readable, render
from crawlerproj.service.jobs.uploads import uploaded_urls
from crawlerproj.service.records import Job, Product

router = APIRouter(prefix="/new")

_CRAWL_FIELDS = (
    *OPTION_FIELDS,
    Field(
        "like", "A page of the kind to collect", "code", "A URL or a path. It guides the preview."
    ),
)
_BATCH_FIELDS = (
    Field("list", "URLs", "lines", "One on each line.", aliases=("urls",)),
    Field("file", "Or a file", "file", "Text with a URL on each line, or CSV with a `url` column."),
    *PAGE_FIELDS,
)


@router.get("/crawl")
async def crawl_form(request: Request, _key: MayRun, service: ServiceDep) -> Response:
    return render(request, "new_crawl", form=Form(_CRAWL_FIELDS, default_values(service.settings)))


@router.post("/crawl")
async def start_or_preview(request: Request, key: MayRun, service: ServiceDep) -> Response:
    form, intent = await Form.posted(request, _CRAWL_FIELDS), await posted_text(request, "intent")
    if intent == "adopt":
        for rule in ("target", "delimiter", "only"):
            form.values[rule] = await posted_text(request, f"proposed_{rule}")
        return render(request, "new_crawl", form=form, adopted=True)
    with form.catching_errors():
        spec = await service.build_spec(Product.CRAWLER, request_of(form))
        if intent != "preview":
            return redirect_to_job(request, service.jobs.submit(key.workspace, spec))
        preview = await service.inline_jobs.preview(
            key.workspace, spec, form.values["like"].split()
        )
        return render(request, "new_crawl", form=form, preview=preview)
    return render(request, "new_crawl", form=form)


@router.get("/batch")
async def batch_form(request: Request, _key: MayRun, service: ServiceDep) -> Response:
    return render(request, "new_batch", form=Form(_BATCH_FIELDS, default_values(service.settings)))


@router.post("/batch")
async def start_batch(request: Request, key: MayRun, service: ServiceDep) -> Response:
    form = await Form.posted(request, _BATCH_FIELDS)
    with form.catching_errors():
        body = request_of(form) | {"urls": await _batch_urls(request, form.values["list"])}
        spec = await service.build_spec(Product.BATCH, body)
        return redirect_to_job(request, service.jobs.submit(key.workspace, spec))
    return render(request, "new_batch", form=form)


def redirect_to_job(request: Request, job: Job) -> Response:
    return redirect_if_readable(request, f"/jobs/{job.id}", f"Job {job.id} is queued.")


async def _batch_urls(request: Request, pasted: str) -> list[str]:
    file = (await request.form()).get("file")
    if isinstance(file, UploadFile) and file.filename:
        if pasted:
            raise invalid_value("file", "give a list or a file, not both")
        return await uploaded_urls(await file.read(), file.filename)
    if not pasted:
        raise invalid_value("list", "paste some URLs, or choose a file")
    try:
        return await uploaded_urls(pasted.encode(), None)
    except ApiError as api_error:
        message = api_error.details["issues"][0]["message"]
        raise invalid_value("list", message.replace("the file", "the list", 1)) from None
