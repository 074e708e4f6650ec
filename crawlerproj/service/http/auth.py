"""Authenticates requests by API key or session, and checks their scopes and CSRF tokens."""

import hashlib
import hmac
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.requests import HTTPConnection

from crawlerproj.service.components import Service
from crawlerproj.service.errors import ApiError, forbidden
from crawlerproj.service.records import Key, Scope
from crawlerproj.service.store.keys import lineage

SESSION_COOKIE = "crawlerproj_session"
CSRF_HEADER = "x-csrf-token"
CSRF_FIELD = "csrf_token"
_READS = ("GET", "HEAD")
FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")


def identify(connection: HTTPConnection, service: Service) -> None:
    """Authenticates a request, and sets its `state.key` and, for a session, `state.csrf_token`.

    Raises `ApiError`.
    """
    scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
    secret = connection.headers.get("x-api-key") or (scheme.lower() == "bearer") * bearer.strip()
    session = connection.cookies.get(SESSION_COOKIE, "")
    key = service.store.keys.by_secret(secret) if secret else service.store.keys.by_session(session)
    if key is None:
        message = "The API key is unknown or revoked." if secret else "Send a key in x-api-key."
        raise ApiError(401, "UNAUTHORIZED", message, headers={"WWW-Authenticate": "Bearer"})
    connection.state.key = key
    connection.state.csrf_token = None if secret else csrf_token(service, lineage(session))


def csrf_token(service: Service, session: str) -> str:
    message = f"csrf {session}".encode()
    return hmac.new(service.store.signing_secret, message, hashlib.sha256).hexdigest()


async def check_csrf(request: Request, expected: str) -> None:
    given = request.headers.get(CSRF_HEADER, "")
    if not given and request.headers.get("content-type", "").startswith(FORM_TYPES):
        given = str((await request.form()).get(CSRF_FIELD, ""))
    if not hmac.compare_digest(given.encode(errors="replace"), expected.encode()):
        raise forbidden("The form is out of date, or came from another site. Load it again.")


def require(key: Key, scope: Scope) -> None:
    if scope not in key.scopes:
        raise forbidden(f"The API key lacks the scope {scope}.", required_scope=scope)


def key_with(scope: Scope | None) -> Any:
    """Builds a FastAPI dependency that returns the caller's key, and requires `scope` of it.

    A browser sends its cookie unasked, so a session's writes also need a CSRF token.
    """

    async def caller(request: Request) -> Key:
        key: Key = request.state.key
        if request.state.csrf_token and request.method not in _READS:
            await check_csrf(request, request.state.csrf_token)
        if scope:
            require(key, scope)
        return key

    return Depends(caller)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(_service)]
AnyKey = Annotated[Key, key_with(None)]
MayRun = Annotated[Key, key_with(Scope.RUN)]
MayRead = Annotated[Key, key_with(Scope.READ)]
MayStop = Annotated[Key, key_with(Scope.STOP)]
ManagesSites = Annotated[Key, key_with(Scope.SITES)]
ManagesWebhooks = Annotated[Key, key_with(Scope.WEBHOOKS)]
ManagesKeys = Annotated[Key, key_with(Scope.KEYS)]
