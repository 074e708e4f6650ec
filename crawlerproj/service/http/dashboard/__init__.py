"""The dashboard, rendered on the server."""

from fastapi import APIRouter, Depends

from crawlerproj.service.http.dashboard import (
    assets,
    jobs,
    keys,
    new_jobs,
    new_secrets,
    outcomes,
    pages,
    sessions,
    sites,
    webhooks,
)
from crawlerproj.service.http.dashboard.forms import parse_form
from crawlerproj.service.http.dashboard.repeats import RepeatMiddleware
from crawlerproj.service.http.dashboard.sessions import error_response

__all__ = ["RepeatMiddleware", "error_response", "router"]

router = APIRouter(include_in_schema=False, dependencies=[Depends(parse_form)])
for part in (assets, sessions, new_jobs, jobs, pages, outcomes, sites, keys, webhooks, new_secrets):
    router.include_router(part.router)
