"""The dashboard, rendered on the server."""

from fastapi import APIRouter, Depends

from crawlerproj.service.dashboard import (
    assets,
    fates,
    jobs,
    keys,
    pages,
    sessions,
    sites,
    starting,
    webhooks,
)
from crawlerproj.service.dashboard.forms import parse_form
from crawlerproj.service.dashboard.sessions import refuse

__all__ = ["refuse", "router"]

router = APIRouter(include_in_schema=False, dependencies=[Depends(parse_form)])
for part in (assets, sessions, starting, jobs, pages, fates, sites, keys, webhooks):
    router.include_router(part.router)
