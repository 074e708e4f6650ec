"""Creates and revokes a workspace's API keys on behalf of a calling key."""

from typing import Annotated

from pydantic import Field

from crawlerproj.service.errors import conflict, forbidden, not_found
from crawlerproj.service.jobs.requests import StrictModel
from crawlerproj.service.records import Key, Scope
from crawlerproj.service.store import Store

_MAX_KEYS = 10_000


class KeyRequest(StrictModel):
    name: str = Field("", max_length=200)
    scopes: list[Annotated[Scope, Field(strict=False)]] | None = Field(
        None,
        min_length=1,
        max_length=len(Scope),
        description="By default, those of the key that asks. It can grant no others.",
    )


def create_key(store: Store, caller: Key, request: KeyRequest) -> tuple[Key, str]:
    """Creates a key with at most the caller's scopes. Returns its record and its secret."""
    scopes = [scope.value for scope in request.scopes] if request.scopes else caller.scopes
    if lacking := [scope for scope in scopes if scope not in caller.scopes]:
        raise forbidden("A key can grant only the scopes that it has.", required_scope=lacking[0])
    if store.keys.count(caller.workspace) >= _MAX_KEYS:
        raise conflict(f"A workspace may have made {_MAX_KEYS:,} keys.")
    return store.keys.create(caller.workspace, request.name, scopes)


def revoke_key(store: Store, caller: Key, key: str) -> Key:
    if found := store.keys.get(caller.workspace, key):
        return store.keys.revoke(found)
    raise not_found("key")
