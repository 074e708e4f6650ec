"""Dashboard routes that list, create and revoke a workspace's API keys."""

from fastapi import APIRouter, Request, Response

from crawlerproj.service.components import Service
from crawlerproj.service.errors import invalid_value
from crawlerproj.service.http.auth import ManagesKeys, ServiceDep
from crawlerproj.service.http.dashboard.forms import Field, Form
from crawlerproj.service.http.dashboard.new_secrets import NewSecret, redirect_to_secret
from crawlerproj.service.http.dashboard.rendering import Paged, redirect, render
from crawlerproj.service.keys import KeyRequest, create_key, revoke_key
from crawlerproj.service.records import Key, Scope
from crawlerproj.service.store import PageWindow
from crawlerproj.service.validation import parse_model

router = APIRouter(prefix="/keys")

_ALLOWS = {
    Scope.RUN: "Start jobs",
    Scope.READ: "Read jobs, sites and files",
    Scope.STOP: "Stop jobs",
    Scope.SITES: "Manage sites",
    Scope.WEBHOOKS: "Manage webhooks",
    Scope.KEYS: "Manage keys",
}


@router.get("")
async def list_keys(
    request: Request, key: ManagesKeys, service: ServiceDep, window: Paged
) -> Response:
    form = Form(_fields(key), {"scopes": f"{Scope.RUN}\n{Scope.READ}\n{Scope.STOP}"})
    return _keys_page(request, service, window, form)


@router.post("")
async def create(
    request: Request, key: ManagesKeys, service: ServiceDep, window: Paged
) -> Response:
    form = await Form.posted(request, _fields(key))
    with form.catching_errors():
        if not (scopes := form.lines("scopes")):
            raise invalid_value("scopes", "choose at least one")
        wanted = parse_model(KeyRequest, {"name": form.values["name"], "scopes": scopes})
        _, secret = create_key(service.store, key, wanted)
        return redirect_to_secret(request, NewSecret("key", secret, "/keys"))
    return _keys_page(request, service, window, form)


@router.post("/{key_id}/revoke")
async def revoke(key_id: str, key: ManagesKeys, service: ServiceDep) -> Response:
    revoke_key(service.store, key, key_id)
    return redirect("/keys")


def _fields(caller: Key) -> tuple[Field, ...]:
    choices = {str(it): f"{words} `{it}`" for it, words in _ALLOWS.items() if it in caller.scopes}
    return Field("name", "Name"), Field("scopes", "Scopes", "many", choices=choices)


def _keys_page(request: Request, service: Service, window: PageWindow, form: Form) -> Response:
    keys, total = service.store.keys.listing(request.state.key.workspace, window)
    return render(request, "keys", keys=keys, total=total, window=window, form=form)
