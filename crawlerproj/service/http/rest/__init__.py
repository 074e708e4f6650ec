"""The REST API under /api/v1, modelled on ScrapeIt's."""

from fastapi import APIRouter, Request, Response

from crawlerproj.service.errors import ApiError
from crawlerproj.service.http.bodies import json_response
from crawlerproj.service.http.rest import changes, files, jobs, keys, sites, webhooks
from crawlerproj.service.http.rest.schemas import Failure

router = APIRouter(prefix="/api/v1", responses={"4XX": {"model": Failure}})
for part in (jobs, changes, files, sites, webhooks, keys):
    router.include_router(part.router)


def error_response(request: Request, api_error: ApiError) -> Response:
    error = {"code": api_error.code, "message": api_error.message, "details": api_error.details}
    return json_response({"error": error}, api_error.status, api_error.headers)
