"""Dashboard routes for saved sites and their schedules."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response

from crawlerproj.service.http.auth import ManagesSites, MayRead, MayRun, ServiceDep, require
from crawlerproj.service.http.dashboard.forms import ON, Field, Form
from crawlerproj.service.http.dashboard.jobs import with_counters
from crawlerproj.service.http.dashboard.new_jobs import redirect_to_job
from crawlerproj.service.http.dashboard.option_fields import OPTION_FIELDS
from crawlerproj.service.http.dashboard.option_values import default_values, request_of, values_of
from crawlerproj.service.http.dashboard.rendering import Paged, redirect_if_readable, render
from crawlerproj.service.jobs.spec import redacted
from crawlerproj.service.records import Scope, Site
from crawlerproj.service.sites.manager import SiteRequest
from crawlerproj.service.sites.pages import confirmed_pages
from crawlerproj.service.validation import parse_model

router = APIRouter(prefix="/sites")

_FIELDS = (
    Field("name", "Name", required=True),
    Field("cron", "Schedule", "code", "Cron, such as `0 3 * * *` or `@daily`. Blank for none."),
    Field("timezone", "Time zone", "text", "Such as `Europe/Berlin`."),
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
    return render(request, "sites", rows=rows, total=total, window=window)


@router.get("/new")
async def new_site(request: Request, key: ManagesSites, service: ServiceDep) -> Response:
    require(key, Scope.RUN)
    return _form_page(request, Form(_FIELDS, default_values(service.settings) | _NEW))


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
        options=redacted(site.request),
        rows=await with_counters(service, jobs),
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
    schedule = {"cron": site.cron or "", "timezone": site.timezone, "enabled": ON * site.enabled}
    values = values_of(redacted(site.request)) | schedule | {"name": site.name}
    return _form_page(request, Form(_FIELDS, values), site)


@router.post("/{site_id}/edit")
async def replace_site(
    request: Request, site_id: str, key: ManagesSites, service: ServiceDep
) -> Response:
    require(key, Scope.RUN)
    site, form = service.sites.get(key.workspace, site_id), await Form.posted(request, _FIELDS)
    with form.catching_errors():
        wanted = _request(form, redacted(site.request))
        return _saved(request, await service.sites.replace(site, wanted))
    return _form_page(request, form, site)


@router.post("/{site_id}/delete")
async def delete_site(
    request: Request, site_id: str, key: ManagesSites, service: ServiceDep
) -> Response:
    service.store.sites.remove(service.sites.get(key.workspace, site_id))
    return redirect_if_readable(request, "/sites", "The site is deleted.")


@router.post("/{site_id}/crawl")
async def recrawl(request: Request, site_id: str, key: MayRun, service: ServiceDep) -> Response:
    return redirect_to_job(
        request, await service.sites.crawl(service.sites.get(key.workspace, site_id))
    )


def _request(form: Form, before: Mapping[str, Any]) -> SiteRequest:
    values = {
        "name": form.values["name"],
        "cron": form.values["cron"] or None,
        "timezone": form.values["timezone"] or "UTC",
        "enabled": bool(form.values["enabled"]),
        "options": request_of(form, before),
    }
    return parse_model(SiteRequest, values)


def _form_page(request: Request, form: Form, site: Site | None = None) -> Response:
    kept = [name for name in site.request if name not in _WITH_FIELD] if site else []
    return render(request, "site_form", form=form, site=site, kept=kept)


def _saved(request: Request, site: Site) -> Response:
    return redirect_if_readable(request, f"/sites/{site.id}", f"Site {site.id} is saved.")
