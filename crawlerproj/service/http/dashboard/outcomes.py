"""Dashboard routes for a job's URL outcomes: what was left out, why, and what changed."""

from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Request, Response

from crawlerproj.option_types.network import seed_url
from crawlerproj.options import Options
from crawlerproj.records import Entry, Outcome, Reason
from crawlerproj.results.explain import explain
from crawlerproj.service.errors import invalid_value
from crawlerproj.service.http.auth import MayRead, ServiceDep
from crawlerproj.service.http.dashboard.forms import Field, Form
from crawlerproj.service.http.dashboard.rendering import Paged, render
from crawlerproj.service.results.reader import Results
from crawlerproj.service.sites.comparison import change_of, compare
from crawlerproj.store.browsing import Browsing, Group
from crawlerproj.urls import PageKeys, origin_of, web_url

router = APIRouter(prefix="/jobs/{job_id}")

_WHY_FIELDS = (Field("url", "URL", "code", "Or a path on the first start URL's site."),)


class LeftOut(NamedTuple):
    groups: list[Group]
    chosen: Group | None
    members: list[Entry]


class Explanation(NamedTuple):
    text: str
    page: str | None = None  # The URL of its record, if it has one.


@router.get("/left-out")
async def left_out(
    request: Request,
    job_id: str,
    key: MayRead,
    service: ServiceDep,
    window: Paged,
    outcome: Outcome | None = None,
    reason: Reason | None = None,
) -> Response:
    job = service.jobs.get(key.workspace, job_id)

    def read(results: Results) -> LeftOut:
        browsing = Browsing(results.folder.database, job.run)
        groups = browsing.uncollected()
        if not groups:
            return LeftOut([], None, [])
        chosen = next((it for it in groups if it[:2] == (outcome, reason)), groups[0])
        return LeftOut(groups, chosen, browsing.members(chosen, window.skip, window.per_page))

    found = await service.jobs.read(job, read, LeftOut([], None, []))
    return render(request, "left_out", job=job, found=found, window=window)


@router.get("/why")
async def why(
    request: Request,
    job_id: str,
    key: MayRead,
    service: ServiceDep,
    url: Annotated[str, Query(max_length=16_384)] = "",
) -> Response:
    job, form = service.jobs.get(key.workspace, job_id), Form(_WHY_FIELDS, {"url": url})
    explanation, not_begun = None, Explanation("The job has not begun.")
    with form.catching_errors():
        if url.strip():
            wanted = _absolute(url.strip(), job.input["urls"][0])
            found = await service.jobs.read(job, lambda it: _explained(it, wanted), None)
            explanation = found or not_begun
    return render(request, "why", job=job, form=form, explanation=explanation)


@router.get("/changes")
async def what_changed(
    request: Request,
    job_id: str,
    key: MayRead,
    service: ServiceDep,
    window: Paged,
    url: Annotated[str, Query(max_length=16_384)] = "",
) -> Response:
    """Lists a job's changes, or with `url` shows all the lines of one page's."""
    job = service.jobs.get(key.workspace, job_id)
    found = await compare(service.jobs, job, None if url else window)
    if url and found.state != "none":
        wanted = _absolute(url, job.input["urls"][0])
        only = await service.jobs.read(job, lambda it: change_of(it, wanted), None)
        found = found._replace(changes=[only] if only else [])
    site = service.store.sites.get(key.workspace, job.site) if job.site else None
    return render(request, "changes", job=job, site=site, found=found, window=window, url=url)


def _absolute(text: str, seed: str) -> str:
    try:
        url = seed_url(origin_of(seed) + text if text.startswith("/") else text)
    except ValueError as error:
        raise invalid_value("url", str(error)) from None
    return web_url(url, routes=True) or url


def _explained(results: Results, url: str) -> Explanation | None:
    run = results.folder.runs.numbered(results.job.run)
    if run is None:
        return None
    options = Options.model_validate(run.options)
    entry = results.view.find(PageKeys(options.ignore_params)(url))
    page = entry.url if entry and entry.fate.outcome is Outcome.COLLECTED else None
    return Explanation(explain(results.view, options, url), page)
