"""Stands before every route: no key, no entry; a limit on bodies; headers for browsers."""

from collections.abc import Callable

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawlerproj.service.components import Service
from crawlerproj.service.errors import Refusal
from crawlerproj.service.http.auth import identify
from crawlerproj.service.settings import MOST_BODY_BYTES

HEALTH, SIGN_IN, STATIC = "/health", "/sign-in", "/static/"
_MOST_WITHOUT_KEY = 4096
BROWSER_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Refuse = Callable[[Request, Refusal], Response]


class TooLarge(HTTPException):
    """FastAPI turns any other fault in reading a body into a bare 400."""

    def __init__(self, most: int) -> None:
        super().__init__(413, f"The request's body is larger than {most:,} bytes.")


class Guard:
    def __init__(self, app: ASGIApp, service: Service, refuse: Refuse) -> None:
        self._app, self._service, self._refuse = app, service, refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in BROWSER_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request, path = Request(scope), scope["path"]
        is_open = path in (HEALTH, SIGN_IN) or path.startswith(STATIC)
        most = _MOST_WITHOUT_KEY if is_open else MOST_BODY_BYTES
        try:
            if not is_open:
                identify(request, self._service)
            if int(request.headers.get("content-length", 0)) > most:
                raise Refusal(413, "PAYLOAD_TOO_LARGE", TooLarge(most).detail)
        except Refusal as refusal:
            await self._refuse(request, refusal)(scope, receive, send_guarded)
        else:
            await self._app(scope, _limited(receive, most), send_guarded)


def _limited(receive: Receive, most: int) -> Receive:
    size = 0

    async def receive_limited() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > most:
            raise TooLarge(most)
        return message

    return receive_limited
