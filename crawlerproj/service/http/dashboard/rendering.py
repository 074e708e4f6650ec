"""Builds the dashboard's responses: rendered templates and redirects."""

import secrets
import time
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from crawlerproj.service.http.dashboard.assets import asset_url
from crawlerproj.service.http.dashboard.filters import FILTERS
from crawlerproj.service.http.dashboard.forms import Form
from crawlerproj.service.records import Key, Scope
from crawlerproj.service.store import PageWindow

_PER_PAGE = 25

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(FILTERS)
_templates.globals.update(asset_url=asset_url, now=time.time)


def render(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    """Renders a template as a response. If `form` holds an error, that sets the status."""
    key: Key | None = getattr(request.state, "key", None)
    form, headers = values.get("form"), None
    if isinstance(form, Form) and form.refusal:
        status, headers = form.refusal.status, form.refusal.headers

    def with_query(**changes: object) -> str:
        return "?" + urlencode({**request.query_params, **changes})

    shared = {
        "caller": key,
        "may": {scope.name.lower(): bool(key and scope in key.scopes) for scope in Scope},
        "csrf_token": getattr(request.state, "csrf_token", None) or "",
        "form_id": secrets.token_hex(16),
        "with_query": with_query,
    }
    page = _templates.get_template(f"{template}.html").render(shared | values)
    return HTMLResponse(page.encode(errors="replace"), status, headers)


def redirect(path: str) -> Response:
    return RedirectResponse(path, 303)


def redirect_if_readable(request: Request, path: str, message: str) -> Response:
    """Redirects to `path`, or shows `message` if the caller's key lacks the scope to read it."""
    if Scope.READ in request.state.key.scopes:
        return redirect(path)
    request.state.has_acted = True
    return render(request, "message", heading="Done", message=message)


async def _window(page: Annotated[int, Query(ge=1, le=10**7)] = 1) -> PageWindow:
    return PageWindow(page, _PER_PAGE)


Paged = Annotated[PageWindow, Depends(_window)]
