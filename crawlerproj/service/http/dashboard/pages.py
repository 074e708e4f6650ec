"""Dashboard routes that list a job's collected pages, and show one page's record."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from crawlerproj.records import Page
from crawlerproj.service.errors import not_found
from crawlerproj.service.http.auth import MayRead, ServiceDep
from crawlerproj.service.http.dashboard.filters import plain
from crawlerproj.service.http.dashboard.rendering import Paged, render
from crawlerproj.service.http.dashboard.search import SearchResults, browse, search
from crawlerproj.service.results.file_ids import HTML, FileId
from crawlerproj.service.results.reader import Results

router = APIRouter(prefix="/jobs/{job_id}")

_MAX_CHARACTERS = 200_000  # Of one field.


@router.get("/pages")
async def list_pages(
    request: Request,
    job_id: str,
    key: MayRead,
    service: ServiceDep,
    window: Paged,
    q: Annotated[str, Query(max_length=200)] = "",
    skip: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    job, query = service.jobs.get(key.workspace, job_id), q.strip()

    def read(results: Results) -> SearchResults:
        return search(results, query, skip, window.per_page) if query else browse(results, window)

    found = await service.jobs.read(job, read, SearchResults([]))
    return render(request, "pages", job=job, found=found, query=query, skip=skip, window=window)


@router.get("/page")
async def show_page(
    request: Request, job_id: str, url: str, key: MayRead, service: ServiceDep
) -> Response:
    job = service.jobs.get(key.workspace, job_id)

    def read(results: Results) -> tuple[int, dict[str, str]] | None:
        page = results.settled.page_at(url)
        return None if page is None else (page, _as_text(results.view.record(page)))

    found = await service.jobs.read(job, read, None)
    if found is None:
        raise not_found("page in this job")
    html_file = FileId(job.id, HTML, found[0])
    return render(request, "page", job=job, url=url, record=found[1], html_file=html_file)


def _as_text(record: Page) -> dict[str, str]:
    links = [f"{link['url']}  {link['text']}" for link in record.get("links", ())]
    texts = {name: plain(it) for name, it in (record | {"links": links}).items() if it is not None}
    return {name: _cut(text) for name, text in texts.items() if text}


def _cut(text: str) -> str:
    rest = len(text) - _MAX_CHARACTERS
    return f"{text[:_MAX_CHARACTERS]}\n… and {rest:,} more characters" if rest > 0 else text
