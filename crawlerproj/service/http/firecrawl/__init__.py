"""Firecrawl's v2 API, as far as its client's scrape, crawl, map and batch_scrape use it."""

from fastapi import APIRouter, Request, Response

from crawlerproj.service.errors import ApiError
from crawlerproj.service.http.bodies import json_response
from crawlerproj.service.http.firecrawl import inline_jobs, jobs
from crawlerproj.service.http.firecrawl.schemas import FirecrawlFailure

router = APIRouter(prefix="/v2", tags=["Firecrawl"], responses={"4XX": {"model": FirecrawlFailure}})
for part in (inline_jobs, jobs):
    router.include_router(part.router)


def error_response(request: Request, api_error: ApiError) -> Response:
    """Renders an error in Firecrawl's format.

    Its client shows only `error`, so every validation issue is spelled out there.
    """
    code, message = api_error.code, api_error.message
    if issues := api_error.details.get("issues"):
        message = "; ".join(f"{it['path']}: {it['message']}".removeprefix(": ") for it in issues)
    elif api_error.status == 405 or (api_error.status == 404 and "route" not in request.scope):
        code = "NOT_SUPPORTED"
        message = (
            f"{request.method} {request.scope['path'][:200]} is not supported. Of Firecrawl's API,"
            " this service has /v2/scrape, /v2/crawl, /v2/map and /v2/batch/scrape."
        )
    failure = {"success": False, "code": code, "error": message}
    return json_response(failure, api_error.status, api_error.headers)
