"""Dashboard routes for signing in and out, and the dashboard's error page."""

import re
import secrets
from http import HTTPStatus
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Query, Request, Response

from crawlerproj.service.components import Service
from crawlerproj.service.errors import ApiError, forbidden, invalid_value
from crawlerproj.service.http.auth import (
    SESSION_COOKIE,
    AnyKey,
    ServiceDep,
    check_csrf,
    csrf_token,
)
from crawlerproj.service.http.dashboard.forms import Field, Form, posted_text
from crawlerproj.service.http.dashboard.rendering import redirect, render
from crawlerproj.service.http.middleware import SIGN_IN
from crawlerproj.service.records import Scope
from crawlerproj.service.store.keys import RENEWAL_SECONDS, SESSION_SECONDS

router = APIRouter()

_SIGN_OUT = "/sign-out"
_VISITOR_COOKIE = "crawlerproj_visitor"  # Stands in for a session in the sign-in form's token.
_FIELDS = (Field("key", "API key", "password", required=True),)
# To a browser, `//host` and `/\host` are other sites, and so are they with a tab in between.
_LOCAL_PATH = re.compile(r"/(?!/)[!-\[\]-~]{0,1000}")
_HEADINGS = {409: "That can't be done now", 429: "Too many jobs at once"}
_HOMES = {
    Scope.READ: "/jobs",
    Scope.RUN: "/new/crawl",
    Scope.WEBHOOKS: "/webhooks",
    Scope.KEYS: "/keys",
}


def error_response(request: Request, api_error: ApiError) -> Response:
    """Renders an error as a page, or redirects to the sign-in form for a 401."""
    if api_error.status == HTTPStatus.UNAUTHORIZED:
        was_signed_in = SESSION_COOKIE in request.cookies
        if was_signed_in and request.method == "POST" and request.scope["path"] != _SIGN_OUT:
            # No redirect, so that the browser keeps the form for a reload.
            response = render(request, "signed_out", api_error.status, onward=_came_from(request))
            response.headers.update(api_error.headers)
            return response
        query = request.scope["query_string"].decode("latin-1")
        wanted = quote(request.scope["path"]) + f"?{query}" * bool(query)
        onward = wanted if request.method == "GET" else _came_from(request)
        return redirect(SIGN_IN + f"?{urlencode({'next': onward})}" * (onward != "/"))
    heading = _HEADINGS.get(api_error.status) or HTTPStatus(api_error.status).phrase.capitalize()
    message = "" if api_error.message.lower() == heading.lower() else api_error.message
    shown = {"heading": heading, "message": message, "links": _ways_on(request, api_error)}
    response = render(request, "message", api_error.status, **shown)
    response.headers.update(api_error.headers)
    return response


@router.get("/")
async def home(request: Request, key: AnyKey) -> Response:
    if path := next((path for scope, path in _HOMES.items() if scope in key.scopes), None):
        return redirect(path)
    message = (
        f"This key has only {' and '.join(key.scopes)}. To see anything it needs {Scope.READ}."
    )
    return render(request, "message", heading="Nothing to show", message=message)


@router.get(SIGN_IN)
async def sign_in_form(
    request: Request, service: ServiceDep, onward: Annotated[str, Query(alias="next")] = "/"
) -> Response:
    return _sign_in_page(request, service, Form(_FIELDS), onward)


@router.post(SIGN_IN)
async def sign_in(request: Request, service: ServiceDep) -> Response:
    form, onward = await Form.posted(request, _FIELDS), await posted_text(request, "next")
    with form.catching_errors():
        # Another port or subdomain can plant a cookie, but it can't forge this header.
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise forbidden("The form came from another site.")
        await check_csrf(request, _token(service, _visitor(request)))
        key = service.store.keys.by_secret(form.values["key"])
        if key is None:
            raise invalid_value("key", "this key is unknown or revoked")
        session = service.store.keys.sign_in(key, request.cookies.get(SESSION_COOKIE, ""))
        response = redirect(_local_path(onward))
        _set_cookie(request, response, SESSION_COOKIE, session)
        return response
    return _sign_in_page(request, service, form, onward)


@router.post(_SIGN_OUT)
async def sign_out(request: Request, _key: AnyKey, service: ServiceDep) -> Response:
    service.store.keys.sign_out(request.cookies.get(SESSION_COOKIE, ""))
    response = redirect(SIGN_IN)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _ways_on(request: Request, api_error: ApiError) -> dict[str, str]:
    """Returns the paths and labels of links to what caused an error, and to the page before."""
    links = {}
    if request.method == "POST" and (before := _came_from(request)) != "/":
        links[before] = "Go back"
    if job := api_error.details.get("job_id"):
        links[f"/jobs/{job}"] = "See the job"
    if webhook := api_error.details.get("webhook_id"):
        links[f"/webhooks/{webhook}"] = "See the webhook"
    if api_error.status == HTTPStatus.TOO_MANY_REQUESTS:
        links["/jobs"] = "See the jobs"
    return dict(reversed(links.items()))


def _came_from(request: Request) -> str:
    """Returns the path of the dashboard's page that sent a request, or else `/`."""
    _, _, address = request.headers.get("referer", "").partition("://")
    host, _, path = address.partition("/")
    return _local_path(f"/{path}") if host == request.headers.get("host") else "/"


def _sign_in_page(request: Request, service: Service, form: Form, onward: str) -> Response:
    visitor = _visitor(request)
    token = _token(service, visitor)
    response = render(request, "sign_in", form=form, onward=_local_path(onward), csrf_token=token)
    _set_cookie(request, response, _VISITOR_COOKIE, visitor)
    return response


def _visitor(request: Request) -> str:
    known = request.cookies.get(_VISITOR_COOKIE, "")
    return known if re.fullmatch("[0-9a-f]{64}", known) else secrets.token_hex(32)


def _token(service: Service, visitor: str) -> str:
    return csrf_token(service, f"visitor {visitor}")


def _local_path(path: str) -> str:
    return path if _LOCAL_PATH.fullmatch(path) else "/"


def _set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    secure = request.scope["scheme"] == "https"
    seconds = SESSION_SECONDS + RENEWAL_SECONDS
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")
