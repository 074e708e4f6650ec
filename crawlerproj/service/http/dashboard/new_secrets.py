"""Shows a new key or signing secret at an address of its own, so that a reload makes no other."""

import secrets
from http import HTTPStatus
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from crawlerproj.service.http.auth import AnyKey
from crawlerproj.service.http.dashboard.recent import Recent
from crawlerproj.service.http.dashboard.rendering import redirect, render

router = APIRouter(prefix="/secrets")

_MINUTES = 5


class NewSecret(NamedTuple):
    what: str
    secret: str
    onward: str  # The path to go on to.


_waiting = Recent[NewSecret](_MINUTES * 60)


def redirect_to_secret(request: Request, new: NewSecret) -> Response:
    """Redirects to a page that shows the secret to this session alone, until it is copied."""
    ticket = secrets.token_hex(16)
    _waiting.put(_name(request, ticket), new)
    return redirect(f"/secrets/{ticket}")


@router.get("/{ticket}")
async def show(request: Request, ticket: str, _key: AnyKey) -> Response:
    if new := _waiting.get(_name(request, ticket)):
        return render(request, "secret", **new._asdict(), ticket=ticket, minutes=_MINUTES)
    message = "If you have no copy, revoke the key or delete the webhook, and make another."
    heading = "This secret is no longer shown"
    return render(request, "message", HTTPStatus.GONE, heading=heading, message=message)


@router.get("/{ticket}/copied")
async def forget(request: Request, ticket: str, _key: AnyKey) -> Response:
    new = _waiting.get(name := _name(request, ticket))
    _waiting.forget(name)
    return redirect(new.onward if new else "/")


def _name(request: Request, ticket: str) -> str:
    return f"{request.state.key.id} {request.state.csrf_token} {ticket}"
