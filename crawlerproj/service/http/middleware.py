"""The middleware that authenticates requests, limits their bodies and adds security headers."""

from collections.abc import Callable

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawlerproj.service.components import Service
from crawlerproj.service.errors import ApiError
from crawlerproj.service.http.auth import identify
from crawlerproj.service.settings import MAX_BODY_BYTES

HEALTH, SIGN_IN, STATIC = "/health", "/sign-in", "/static/"
_MAX_WITHOUT_KEY = 4096
BROWSER_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

ErrorResponder = Callable[[Request, ApiError], Response]


class BodyTooLarge(HTTPException):
    """Signals a body over the size limit.

    It is an `HTTPException` because FastAPI turns any other error in reading a body into a 400.
    """

    def __init__(self, maximum: int) -> None:
        super().__init__(413, f"The request's body is larger than {maximum:,} bytes.")


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, service: Service, error_response: ErrorResponder) -> None:
        self._app, self._service, self._error_response = app, service, error_response

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in BROWSER_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request, path = Request(scope), scope["path"]
        is_public = path in (HEALTH, SIGN_IN) or path.startswith(STATIC)
        maximum = _MAX_WITHOUT_KEY if is_public else MAX_BODY_BYTES
        try:
            if not is_public:
                identify(request, self._service)
            if int(request.headers.get("content-length", 0)) > maximum:
                raise ApiError(413, "PAYLOAD_TOO_LARGE", BodyTooLarge(maximum).detail)
        except ApiError as api_error:
            await self._error_response(request, api_error)(scope, receive, send_with_headers)
        else:
            await self._app(scope, _limited(receive, maximum), send_with_headers)


def _limited(receive: Receive, maximum: int) -> Receive:
    size = 0

    async def receive_limited() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > maximum:
            raise BodyTooLarge(maximum)
        return message

    return receive_limited
