"""The middleware that makes a form act once, however often a browser sends it."""

import asyncio
import hashlib
from http import HTTPStatus
from weakref import WeakValueDictionary

from fastapi import Request
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawlerproj.service.errors import ApiError
from crawlerproj.service.http.auth import FORM_TYPES
from crawlerproj.service.http.dashboard.recent import Recent
from crawlerproj.service.http.middleware import BodyTooLarge, ErrorResponder

_FORM_ID = b"form_id"  # A hidden field, which differs each time that a page is rendered.
_SECONDS = 3600


class RepeatMiddleware:
    """Answers a repeat of a form as it answered the first, and waits for that one if need be.

    A repeat has the same session, address and values, its `form_id` among them. A form has acted
    if it led to a redirect, or its route set `state.has_acted`. Any other may be sent again.
    """

    def __init__(self, app: ASGIApp, error_response: ErrorResponder) -> None:
        self._app, self._error_response = app, error_response
        self._answers = Recent[list[Message]](_SECONDS)
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _is_form(request := Request(scope, receive)):
            await self._app(scope, receive, send)
            return
        try:
            body = await request.body()
        except ClientDisconnect:
            return
        except BodyTooLarge as error:
            refusal = ApiError(error.status_code, "PAYLOAD_TOO_LARGE", error.detail)
            await self._error_response(request, refusal)(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        if _FORM_ID not in body:
            await self._app(scope, receive_again, send)
            return
        for message in await self._answer(request, _fingerprint(request, body), receive_again):
            await send(dict(message))

    async def _answer(self, request: Request, form: str, receive: Receive) -> list[Message]:
        answer: list[Message] = []

        async def keep(message: Message) -> None:
            answer.append(message)

        async with self._turns.setdefault(form, asyncio.Lock()):
            if first := self._answers.get(form):
                return first
            await self._app(request.scope, receive, keep)
            if answer[0]["status"] == HTTPStatus.SEE_OTHER or hasattr(request.state, "has_acted"):
                self._answers.put(form, answer)
        return answer


def _is_form(request: Request) -> bool:
    """Whether a signed-in browser is posting a form."""
    return (
        request.method == "POST"
        and bool(getattr(request.state, "csrf_token", None))
        and request.headers.get("content-type", "").startswith(FORM_TYPES)
    )


def _fingerprint(request: Request, body: bytes) -> str:
    # A browser picks a new boundary each time that it sends a form.
    boundary = request.headers["content-type"].partition("boundary=")[2].encode("latin-1")
    place = request.state.csrf_token, request.scope["path"], request.scope["query_string"]
    return hashlib.sha256(ascii(place).encode() + body.replace(boundary, b"")).hexdigest()
