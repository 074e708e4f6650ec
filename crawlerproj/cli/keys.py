"""`crawlerproj keys`. It works whether or not the service is running."""

import argparse
import contextlib
import re
import sys

from crawlerproj.cli.serve import add_data_flag
from crawlerproj.errors import UsageError
from crawlerproj.inputs.suggestions import did_you_mean
from crawlerproj.records import printable
from crawlerproj.service.records import Scope, iso
from crawlerproj.service.store import DATABASE, Store

_SCOPES = [scope.value for scope in Scope]


def keys(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    create = actions.add_parser("create", help="Print a new key. It can't be shown again.")
    create.add_argument("--workspace", default="default", help="Default: %(default)s.")
    create.add_argument("--name", default="", help="What the key is for.")
    create.add_argument(
        "--scopes", nargs="+", default=_SCOPES, help=f"Any of {', '.join(_SCOPES)}. Default: all."
    )
    listing = actions.add_parser("list", help="List the keys.")
    listing.add_argument("--workspace", help="Only those of this workspace.")
    revoke = actions.add_parser("revoke", help="Revoke a key, at once.")
    revoke.add_argument("key", metavar="KEY", help="Its id, its prefix as listed, or the key.")
    for each, action in (create, _create), (listing, _list), (revoke, _revoke):
        add_data_flag(each)
        each.set_defaults(action=action)
    typed = parser.parse_args(arguments)
    if typed.action is not _create and not (typed.data / DATABASE).is_file():
        raise UsageError(f"--data: there is no {DATABASE} in {typed.data}")
    with contextlib.closing(Store(typed.data)) as store:
        typed.action(store, typed)
    return 0


def _create(store: Store, typed: argparse.Namespace) -> None:
    scopes = " ".join(typed.scopes).replace(",", " ").split()
    for scope in scopes or [""]:
        if scope not in _SCOPES:
            raise UsageError(f"--scopes: there is no scope {scope!r}{did_you_mean(scope, _SCOPES)}")
    if not re.fullmatch(r"[\w.-]{1,64}", typed.workspace):
        raise UsageError("--workspace: should be up to 64 letters, digits, dots and dashes")
    key, secret = store.keys.create(typed.workspace, printable(typed.name), scopes)
    print(f"Key {key.id} of workspace {key.workspace}. It can't be shown again.", file=sys.stderr)
    print(secret)


def _list(store: Store, typed: argparse.Namespace) -> None:
    for key in store.keys.list_all():
        if typed.workspace in (None, key.workspace):
            state = "revoked" if key.revoked_at else "active"
            made, scopes = iso(key.created_at)[:10], ",".join(key.scopes)
            cells = (key.id, key.prefix, key.workspace, state, made, scopes, printable(key.name))
            print("  ".join(cells).rstrip())


def _revoke(store: Store, typed: argparse.Namespace) -> None:
    found = store.keys.matching(typed.key.encode(errors="replace").decode())
    if len(found) != 1:
        raise UsageError("several keys start so: give the id" if found else "there is no such key")
    print(f"Revoked {store.keys.revoke(found[0]).id}.")
