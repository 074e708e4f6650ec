"""The dashboard, rendered on the server."""

from fastapi import APIRouter, Depends

from crawlerproj.service.http.dashboard import (
    assets,
    jobs,
    keys,
    new_jobs,
    outcomes,
    pages,
    sessions,
    sites,
    webhooks,
)
from crawlerproj.service.http.dashboard.forms import parse_form
from crawlerproj.service.http.dashboard.sessions import error_response

__all__ = ["error_response", "router"]

router = APIRouter(include_in_schema=False, dependencies=[Depends(parse_form)])
for part in (assets, sessions, new_jobs, jobs, pages, outcomes, sites, keys, webhooks):
    router.include_router(part.router)
