"""The web application: the three front ends behind one guard."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from crawlerproj import __version__
from crawlerproj.service.components import Service
from crawlerproj.service.errors import SERVICE_FAILED, Refusal, invalid, invalid_value
from crawlerproj.service.http import dashboard, firecrawl, rest
from crawlerproj.service.http.middleware import BROWSER_HEADERS, HEALTH, Guard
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
    for front in (rest, firecrawl, dashboard):
        app.include_router(front.router)
    for fault in (Refusal, RequestValidationError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(fault, _handle)
    app.add_middleware(Guard, service=service, refuse=_refuse)
    return app


async def health() -> dict[str, str]:
    return {"status": "ok"}


def _refuse(request: Request, refusal: Refusal) -> Response:
    """In the manner of the front end that was asked."""
    path = request.scope["path"]
    if path.startswith(("/api/", "/openapi.json", HEALTH)):
        return rest.refuse(request, refusal)
    if path.startswith(("/v1/", "/v2/")):
        return firecrawl.refuse(request, refusal)
    return dashboard.refuse(request, refusal)


async def _handle(request: Request, fault: Exception) -> Response:
    match fault:
        case Refusal():
            refusal = fault
        case RequestValidationError():
            refusal = invalid(issues_of(fault.errors(), placed=True))
        case ClientDisconnect():
            refusal = invalid_value("", "The body was cut short.")
        case HTTPException(status_code=400):
            refusal = invalid_value("", fault.detail)
        case HTTPException(status_code=status):
            code = _CODES.get(status, HTTPStatus(status).name)
            refusal = Refusal(status, code, fault.detail, headers=dict(fault.headers or {}))
        case _:  # The server logs it. Starlette sends this answer from outside the guard.
            refusal = Refusal(500, "INTERNAL_ERROR", SERVICE_FAILED, headers=BROWSER_HEADERS)
    return _refuse(request, refusal)
