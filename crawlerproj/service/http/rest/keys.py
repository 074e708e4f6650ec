"""REST routes for a workspace's API keys. Every route needs `keys:manage`."""

from typing import Annotated, Any

from fastapi import APIRouter, Path

from crawlerproj.service import keys
from crawlerproj.service.http.auth import ManagesKeys, ServiceDep
from crawlerproj.service.http.bodies import JsonRoute
from crawlerproj.service.http.rest.paging import Paged, many
from crawlerproj.service.http.rest.schemas import Key, Many, NewKey, One
from crawlerproj.service.serializers import describe_key

router = APIRouter(prefix="/keys", tags=["Keys"], route_class=JsonRoute)


@router.post("", status_code=201, response_model=One[NewKey])
async def create_key(body: keys.KeyRequest, caller: ManagesKeys, service: ServiceDep) -> Any:
    """Creates an API key. Only this response holds the key itself."""
    key, secret = keys.create_key(service.store, caller, body)
    return {"data": describe_key(key) | {"key": secret}}


@router.get("", response_model=Many[Key])
async def list_keys(caller: ManagesKeys, service: ServiceDep, window: Paged) -> Any:
    found, total = service.store.keys.listing(caller.workspace, window)
    return many(map(describe_key, found), total, window)


@router.delete("/{keyId}", response_model=One[Key])
async def revoke_key(
    key_id: Annotated[str, Path(alias="keyId")], caller: ManagesKeys, service: ServiceDep
) -> Any:
    """Revokes an API key, and ends its sessions in the dashboard."""
    return {"data": describe_key(keys.revoke_key(service.store, caller, key_id))}
