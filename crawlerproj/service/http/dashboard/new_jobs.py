"""Starting a crawl, with a preview of its rules, or a batch."""

from fastapi import APIRouter, Request, Response
from starlette.datastructures import UploadFile

from crawlerproj.service.errors import Refusal, invalid_value
from crawlerproj.service.http.auth import MayRun, TheService
from crawlerproj.service.http.dashboard.forms import Field, Form, typed
from crawlerproj.service.http.dashboard.option_fields import FOR_EACH_PAGE, OPTION_FIELDS
from crawlerproj.service.http.dashboard.option_values import first_values, request_of
from crawlerproj.service.http.dashboard.rendering import render, see_if_readable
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
    *FOR_EACH_PAGE,
)


@router.get("/crawl")
async def crawl_form(request: Request, _key: MayRun, service: TheService) -> Response:
    return render(request, "new_crawl", form=Form(_CRAWL_FIELDS, first_values(service.settings)))


@router.post("/crawl")
async def start_or_preview(request: Request, key: MayRun, service: TheService) -> Response:
    form, intent = await Form.posted(request, _CRAWL_FIELDS), await typed(request, "intent")
    if intent == "adopt":
        for rule in ("target", "delimiter"):
            form.values[rule] = await typed(request, f"proposed_{rule}")
        return render(request, "new_crawl", form=form, adopted=True)
    with form.noting_refusal():
        order = await service.order(Product.CRAWLER, request_of(form))
        if intent != "preview":
            return started(request, service.jobs.submit(key.workspace, order))
        preview = await service.errands.preview(key.workspace, order, form.values["like"].split())
        return render(request, "new_crawl", form=form, preview=preview)
    return render(request, "new_crawl", form=form)


@router.get("/batch")
async def batch_form(request: Request, _key: MayRun, service: TheService) -> Response:
    return render(request, "new_batch", form=Form(_BATCH_FIELDS, first_values(service.settings)))


@router.post("/batch")
async def start_batch(request: Request, key: MayRun, service: TheService) -> Response:
    form = await Form.posted(request, _BATCH_FIELDS)
    with form.noting_refusal():
        body = request_of(form) | {"urls": await _listed(request, form.values["list"])}
        order = await service.order(Product.BATCH, body)
        return started(request, service.jobs.submit(key.workspace, order))
    return render(request, "new_batch", form=form)


def started(request: Request, job: Job) -> Response:
    return see_if_readable(request, f"/jobs/{job.id}", f"Job {job.id} is queued.")


async def _listed(request: Request, pasted: str) -> list[str]:
    file = (await request.form()).get("file")
    if isinstance(file, UploadFile) and file.filename:
        if pasted:
            raise invalid_value("file", "give a list or a file, not both")
        return await uploaded_urls(await file.read(), file.filename)
    if not pasted:
        raise invalid_value("list", "paste some URLs, or choose a file")
    try:
        return await uploaded_urls(pasted.encode(), None)
    except Refusal as refusal:
        message = refusal.details["issues"][0]["message"]
        raise invalid_value("list", message.replace("the file", "the list", 1)) from None
