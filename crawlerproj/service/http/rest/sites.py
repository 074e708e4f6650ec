"""REST routes for saved sites and their schedules."""

from typing import Annotated, Any

from fastapi import APIRouter, Path

from crawlerproj.service.http.auth import ManagesSites, MayRead, MayRun, ServiceDep, require
from crawlerproj.service.http.bodies import JsonRoute
from crawlerproj.service.http.rest.paging import Paged, many
from crawlerproj.service.http.rest.schemas import Job, Many, One, Site, SitePage
from crawlerproj.service.records import Scope
from crawlerproj.service.sites.manager import SiteRequest
from crawlerproj.service.sites.pages import confirmed_pages

router = APIRouter(prefix="/sites", tags=["Sites"], route_class=JsonRoute)

SiteId = Annotated[str, Path(alias="siteId")]


@router.post("", status_code=201, response_model=One[Site])
async def create_site(body: SiteRequest, key: ManagesSites, service: ServiceDep) -> Any:
    """Saves a site. Needs `sites:manage`, and `scrapers:run` because a schedule runs crawls."""
    require(key, Scope.RUN)
    return {"data": service.sites.describe(await service.sites.create(key.workspace, body))}


@router.get("", response_model=Many[Site])
async def list_sites(key: MayRead, service: ServiceDep, window: Paged) -> Any:
    """Lists the workspace's saved sites. Needs `scrapers:read`."""
    sites, total = service.store.sites.listing(key.workspace, window)
    return many(map(service.sites.describe, sites), total, window)


@router.get("/{siteId}", response_model=One[Site])
async def get_site(site_id: SiteId, key: MayRead, service: ServiceDep) -> Any:
    """Returns a saved site. Needs `scrapers:read`."""
    return {"data": service.sites.describe(service.sites.get(key.workspace, site_id))}


@router.put("/{siteId}", response_model=One[Site])
async def replace_site(
    site_id: SiteId, body: SiteRequest, key: ManagesSites, service: ServiceDep
) -> Any:
    """Replaces a site's options and schedule. Needs `sites:manage` and `scrapers:run`.

    A header or a cookie of `***` keeps its value.
    """
    require(key, Scope.RUN)
    site = await service.sites.replace(service.sites.get(key.workspace, site_id), body)
    return {"data": service.sites.describe(site)}


@router.delete("/{siteId}", status_code=204)
async def delete_site(site_id: SiteId, key: ManagesSites, service: ServiceDep) -> None:
    """Deletes a site, and keeps its jobs. Needs `sites:manage`."""
    service.store.sites.remove(service.sites.get(key.workspace, site_id))


@router.post("/{siteId}/crawl", status_code=201, response_model=One[Job])
async def crawl_site(site_id: SiteId, key: MayRun, service: ServiceDep) -> Any:
    """Recrawls a site now, or answers 409 if it is being crawled. Needs `scrapers:run`."""
    job = await service.sites.crawl(service.sites.get(key.workspace, site_id))
    return {"data": await service.jobs.describe(job)}


@router.get("/{siteId}/pages", response_model=Many[SitePage])
async def list_site_pages(site_id: SiteId, key: MayRead, service: ServiceDep, window: Paged) -> Any:
    """Lists the categories and ad slots of pages confirmed in 48 hours. Needs `scrapers:read`."""
    site = service.sites.get(key.workspace, site_id)
    return many(*await confirmed_pages(service.store, service.settings, site, window), window)
