"""Signing in and out, and where a refused request lands."""

import re
import secrets
from http import HTTPStatus
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Query, Request, Response

from crawlerproj.service.components import Service
from crawlerproj.service.errors import Refusal, forbidden, invalid_value
from crawlerproj.service.http.auth import (
    SESSION_COOKIE,
    AnyKey,
    TheService,
    check_csrf,
    csrf_token,
)
from crawlerproj.service.http.dashboard.forms import Field, Form, typed
from crawlerproj.service.http.dashboard.rendering import render, see
from crawlerproj.service.http.middleware import SIGN_IN
from crawlerproj.service.records import Scope
from crawlerproj.service.store.keys import SESSION_SECONDS

router = APIRouter()

_VISITOR_COOKIE = "crawlerproj_visitor"  # Stands in for a session in the sign-in form's token.
_FIELDS = (Field("key", "API key", "password", required=True),)
# To a browser, `//host` and `/\host` are other sites, and so are they with a tab in between.
_OWN_PATH = re.compile(r"/(?!/)[!-\[\]-~]{0,1000}")
_HOMES = {
    Scope.READ: "/jobs",
    Scope.RUN: "/new/crawl",
    Scope.WEBHOOKS: "/webhooks",
    Scope.KEYS: "/keys",
}


def refuse(request: Request, refusal: Refusal) -> Response:
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        query = request.scope["query_string"].decode("latin-1")
        wanted = quote(request.scope["path"]) + f"?{query}" * bool(query)
        comes_back = request.method == "GET" and wanted != "/"
        return see(SIGN_IN + f"?{urlencode({'next': wanted})}" * comes_back)
    heading = HTTPStatus(refusal.status).phrase.capitalize()
    message = "" if refusal.message.lower() == heading.lower() else refusal.message
    response = render(request, "message", refusal.status, heading=heading, message=message)
    response.headers.update(refusal.headers)
    return response


@router.get("/")
async def home(request: Request, key: AnyKey) -> Response:
    if path := next((path for scope, path in _HOMES.items() if scope in key.scopes), None):
        return see(path)
    message = (
        f"This key has only {' and '.join(key.scopes)}. To see anything it needs {Scope.READ}."
    )
    return render(request, "message", heading="Nothing to show", message=message)


@router.get(SIGN_IN)
async def sign_in_form(
    request: Request, service: TheService, onward: Annotated[str, Query(alias="next")] = "/"
) -> Response:
    return _sign_in_page(request, service, Form(_FIELDS), onward)


@router.post(SIGN_IN)
async def sign_in(request: Request, service: TheService) -> Response:
    form, onward = await Form.posted(request, _FIELDS), await typed(request, "next")
    with form.noting_refusal():
        # Another port or subdomain can plant a cookie, but it can't forge this header.
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise forbidden("The form came from another site.")
        await check_csrf(request, _token(service, _visitor(request)))
        key = service.store.keys.by_secret(form.values["key"])
        if key is None:
            raise invalid_value("key", "this key is unknown or revoked")
        service.store.keys.sign_out(request.cookies.get(SESSION_COOKIE, ""))
        response = see(_own(onward))
        _set_cookie(request, response, SESSION_COOKIE, service.store.keys.sign_in(key))
        return response
    return _sign_in_page(request, service, form, onward)


@router.post("/sign-out")
async def sign_out(request: Request, _key: AnyKey, service: TheService) -> Response:
    service.store.keys.sign_out(request.cookies.get(SESSION_COOKIE, ""))
    response = see(SIGN_IN)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _sign_in_page(request: Request, service: Service, form: Form, onward: str) -> Response:
    visitor = _visitor(request)
    token = _token(service, visitor)
    response = render(request, "sign_in", form=form, onward=_own(onward), csrf_token=token)
    _set_cookie(request, response, _VISITOR_COOKIE, visitor)
    return response


def _visitor(request: Request) -> str:
    known = request.cookies.get(_VISITOR_COOKIE, "")
    return known if re.fullmatch("[0-9a-f]{64}", known) else secrets.token_hex(32)


def _token(service: Service, visitor: str) -> str:
    return csrf_token(service, f"visitor {visitor}")


def _own(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/"


def _set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    secure = request.scope["scheme"] == "https"
    response.set_cookie(name, value, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax")
