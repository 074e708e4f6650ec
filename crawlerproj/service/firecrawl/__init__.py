"""Firecrawl's v2 API, as far as its client's scrape, crawl, map and batch_scrape use it."""

from fastapi import APIRouter, Request, Response

from crawlerproj.service.faults import Refusal
from crawlerproj.service.firecrawl import errands, jobs
from crawlerproj.service.firecrawl.schemas import FirecrawlFailure
from crawlerproj.service.web.wire import json_response

router = APIRouter(prefix="/v2", tags=["Firecrawl"], responses={"4XX": {"model": FirecrawlFailure}})
for part in (errands, jobs):
    router.include_router(part.router)


def refuse(request: Request, refusal: Refusal) -> Response:
    """The client shows `error` as it is, so every issue is put there in words."""
    code, message = refusal.code, refusal.message
    if issues := refusal.details.get("issues"):
        message = "; ".join(f"{it['path']}: {it['message']}".removeprefix(": ") for it in issues)
    elif refusal.status == 405 or (refusal.status == 404 and "route" not in request.scope):
        code = "NOT_SUPPORTED"
        message = (
            f"{request.method} {request.scope['path'][:200]} is not supported. Of Firecrawl's API,"
            " this service has /v2/scrape, /v2/crawl, /v2/map and /v2/batch/scrape."
        )
    failure = {"success": False, "code": code, "error": message}
    return json_response(failure, refusal.status, refusal.headers)
