"""Builds the FastAPI application from the three front ends, the middleware and error handlers."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from crawlerproj import __version__
from crawlerproj.service.components import Service
from crawlerproj.service.errors import SERVICE_FAILED, ApiError, invalid, invalid_value
from crawlerproj.service.http import dashboard, firecrawl, rest
from crawlerproj.service.http.middleware import BROWSER_HEADERS, HEALTH, SecurityMiddleware
from crawlerproj.service.validation import issues_of

_CODES = {413: "PAYLOAD_TOO_LARGE"}


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        scheme = {"type": "apiKey", "in": "header", "name": "x-api-key"}
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"key": scheme}
        schema["security"] = [{"key": []}]
        return schema


def create_app(service: Service) -> FastAPI:
    app = _Application(
        title="crawlerproj",
        version=__version__,
        lifespan=lambda _app: service.running(),
        docs_url=None,  # Both load scripts from a CDN.
        redoc_url=None,
    )
    app.state.service = service
    app.add_api_route(HEALTH, health, openapi_extra={"security": []})
    for front_end in (rest, firecrawl, dashboard):
        app.include_router(front_end.router)
    for error_type in (
        ApiError,
        RequestValidationError,
        HTTPException,
        ClientDisconnect,
        Exception,
    ):
        app.add_exception_handler(error_type, _handle_exception)
    app.add_middleware(dashboard.RepeatMiddleware, error_response=_error_response)
    app.add_middleware(SecurityMiddleware, service=service, error_response=_error_response)
    return app


async def health() -> dict[str, str]:
    return {"status": "ok"}


def _error_response(request: Request, api_error: ApiError) -> Response:
    """Renders an error in the format of the front end that the request's path belongs to."""
    path = request.scope["path"]
    if path.startswith(("/api/", "/openapi.json", HEALTH)):
        return rest.error_response(request, api_error)
    if path.startswith(("/v1/", "/v2/")):
        return firecrawl.error_response(request, api_error)
    return dashboard.error_response(request, api_error)


async def _handle_exception(request: Request, error: Exception) -> Response:
    match error:
        case ApiError():
            api_error = error
        case RequestValidationError():
            api_error = invalid(issues_of(error.errors(), has_source=True))
        case ClientDisconnect():
            api_error = invalid_value("", "The body was cut short.")
        case HTTPException(status_code=400):
            api_error = invalid_value("", error.detail)
        case HTTPException(status_code=status):
            code = _CODES.get(status, HTTPStatus(status).name)
            api_error = ApiError(status, code, error.detail, headers=dict(error.headers or {}))
        case _:  # The server logs it. Starlette sends this response from outside the middleware.
            api_error = ApiError(500, "INTERNAL_ERROR", SERVICE_FAILED, headers=BROWSER_HEADERS)
    return _error_response(request, api_error)
