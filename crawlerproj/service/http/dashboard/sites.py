"""Dashboard routes for saved sites and their schedules."""

import contextlib
import time
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from crawlerproj.errors import CrawlError
from crawlerproj.service.components import Service
from crawlerproj.service.errors import ApiError
from crawlerproj.service.http.auth import ManagesSites, MayRead, MayRun, ServiceDep, require
from crawlerproj.service.http.dashboard.edits import Baseline
from crawlerproj.service.http.dashboard.forms import ON, Field, Form, posted_text
from crawlerproj.service.http.dashboard.jobs import with_counters
from crawlerproj.service.http.dashboard.new_jobs import redirect_to_job
from crawlerproj.service.http.dashboard.option_fields import OPTION_FIELDS
from crawlerproj.service.http.dashboard.option_values import default_values, request_of, values_of
from crawlerproj.service.http.dashboard.rendering import Paged, redirect_if_readable, render
from crawlerproj.service.jobs.spec import redacted
from crawlerproj.service.records import Job, Scope, Site
from crawlerproj.service.sites.comparison import Comparison, compare
from crawlerproj.service.sites.cron import next_run_times, time_zones
from crawlerproj.service.sites.manager import SiteRequest, urls_with_logins
from crawlerproj.service.sites.pages import confirmed_pages
from crawlerproj.service.validation import parse_model

router = APIRouter(prefix="/sites")

_FIELDS = (
    Field("name", "Name", required=True),
    Field("cron", "Schedule", "code", "Cron, such as `0 3 * * *` or `@daily`. Blank for none."),
    Field(
        "timezone", "Time zone", "one", choices={it: it.replace("_", " ") for it in time_zones()}
    ),
    Field("enabled", "Follow the schedule", "switch"),
    *OPTION_FIELDS,
)
_WITH_FIELD = {name for it in OPTION_FIELDS for name in (it.name, *it.aliases)}
_NEW = {"timezone": "UTC", "enabled": ON}


@router.get("")
async def list_sites(
    request: Request, key: MayRead, service: ServiceDep, window: Paged
) -> Response:
    sites, total = service.store.sites.listing(key.workspace, window)
    rows = [(site, service.store.jobs.latest_of(site.id)) for site in sites]
    compared = await _comparisons(service, [job for _, job in rows if job])
    return render(request, "sites", rows=rows, compared=compared, total=total, window=window)


@router.get("/new")
async def new_site(request: Request, key: ManagesSites, service: ServiceDep) -> Response:
    require(key, Scope.RUN)
    return _form_page(request, Form(_FIELDS, default_values() | _NEW))


@router.get("/schedule")
async def preview_schedule(
    request: Request,
    key: ManagesSites,
    cron: Annotated[str, Query(max_length=200)] = "",
    timezone: Annotated[str, Query(max_length=64)] = "UTC",
) -> Response:
    """Answers with the part of a site's form that puts its schedule in words."""
    return render(request, "site_schedule", **_schedule(cron.strip(), timezone))


@router.post("/draft")
async def draft_site(request: Request, key: ManagesSites) -> Response:
    """Shows the form for a new site, filled in from a posted crawl form."""
    require(key, Scope.RUN)
    return _form_page(request, Form(_FIELDS, (await Form.posted(request, _FIELDS)).values | _NEW))


@router.post("/new")
async def create_site(request: Request, key: ManagesSites, service: ServiceDep) -> Response:
    require(key, Scope.RUN)
    form = await Form.posted(request, _FIELDS)
    with form.catching_errors():
        return _saved(request, await service.sites.create(key.workspace, _request(form, {})))
    return _form_page(request, form)


@router.get("/{site_id}")
async def show_site(
    request: Request, site_id: str, key: MayRead, service: ServiceDep, window: Paged
) -> Response:
    site = service.sites.get(key.workspace, site_id)
    jobs, total = service.store.jobs.listing(key.workspace, window, site=site.id)
    return render(
        request,
        "site",
        site=site,
        busy=service.store.jobs.unfinished_of(site.id),
        options=service.sites.options_in_force(site),
        rows=await with_counters(service, jobs),
        compared=await _comparisons(service, jobs),
        **_schedule(site.cron or "", site.timezone),
        total=total,
        window=window,
    )


@router.get("/{site_id}/pages")
async def list_site_pages(
    request: Request, site_id: str, key: MayRead, service: ServiceDep, window: Paged
) -> Response:
    site = service.sites.get(key.workspace, site_id)
    pages, total = await confirmed_pages(service.store, service.settings, site, window)
    busy = service.store.jobs.unfinished_of(site.id)
    values = {"site": site, "busy": busy, "pages": pages, "total": total, "window": window}
    return render(request, "site_pages", **values)


@router.get("/{site_id}/edit")
async def edit_site(
    request: Request, site_id: str, key: ManagesSites, service: ServiceDep
) -> Response:
    require(key, Scope.RUN)
    require(key, Scope.READ)
    site = service.sites.get(key.workspace, site_id)
    values = _values_of(site)
    return _form_page(request, Form(_FIELDS, values), site, Baseline.of(values))


@router.post("/{site_id}/edit")
async def replace_site(
    request: Request, site_id: str, key: ManagesSites, service: ServiceDep
) -> Response:
    require(key, Scope.RUN)
    form = await Form.posted(request, _FIELDS)
    baseline = Baseline(await posted_text(request, "baseline"))
    site = service.sites.get(key.workspace, site_id)
    with form.catching_errors():
        # A clash shows what was saved, which a key that may not read must not learn.
        if str(baseline):
            require(key, Scope.READ)
        wanted = _request(baseline.merge(form, _values_of(site)), redacted(site.request))
        return _saved(request, await service.sites.replace(site, wanted, guard_logins=True))
    return _form_page(request, form, site, baseline)


@router.post("/{site_id}/delete")
async def delete_site(
    request: Request, site_id: str, key: ManagesSites, service: ServiceDep
) -> Response:
    service.store.sites.remove(service.sites.get(key.workspace, site_id))
    return redirect_if_readable(request, "/sites", "The site is deleted.")


@router.post("/{site_id}/crawl")
async def recrawl(
    request: Request, site_id: str, key: MayRun, service: ServiceDep, allow_shrink: bool = False
) -> Response:
    site = service.sites.get(key.workspace, site_id)
    if allow_shrink:  # It overrides the site's options, and forgets pages.
        require(key, Scope.SITES)
    return redirect_to_job(request, await service.sites.crawl(site, allow_shrink=allow_shrink))


def _request(form: Form, before: Mapping[str, Any]) -> SiteRequest:
    values = {
        "name": form.values["name"],
        "cron": form.values["cron"] or None,
        "timezone": form.values["timezone"] or "UTC",
        "enabled": bool(form.values["enabled"]),
        "options": request_of(form, before),
    }
    return parse_model(SiteRequest, values)


def _values_of(site: Site) -> dict[str, str]:
    schedule = {"cron": site.cron or "", "timezone": site.timezone, "enabled": ON * site.enabled}
    return values_of(redacted(site.request)) | schedule | {"name": site.name}


def _form_page(
    request: Request, form: Form, site: Site | None = None, baseline: Baseline | None = None
) -> Response:
    return render(
        request,
        "site_form",
        form=form,
        site=site,
        baseline=baseline,
        kept=[name for name in site.request if name not in _WITH_FIELD] if site else [],
        logins=urls_with_logins(site.request["urls"]) if site else [],
        **_schedule(form.values["cron"][:200], form.values["timezone"]),
    )


def _schedule(cron: str, timezone: str) -> dict[str, object]:
    """Returns the values for `site_schedule.html`. A schedule that is not valid has no runs."""
    try:
        runs = next_run_times(cron, timezone, time.time()) if cron else []
    except ApiError:
        runs = []
    return {"cron": cron, "zone": timezone, "runs": runs}


async def _comparisons(service: Service, jobs: list[Job]) -> dict[str, Comparison]:
    found = {}
    for job in jobs:
        # One job's expired or damaged results must not close the list.
        with contextlib.suppress(ApiError, CrawlError):
            found[job.id] = await compare(service.jobs, job)
    return found


def _saved(request: Request, site: Site) -> Response:
    return redirect_if_readable(request, f"/sites/{site.id}", f"Site {site.id} is saved.")
