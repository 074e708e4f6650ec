"""Where a crawl is: its folder, and the store that may hold its ledger."""

import contextlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import check_has_store, validated
from crawlerproj.results.report.data import REPORT
from crawlerproj.store.folder import LEDGER, Folder
from crawlerproj.store.opening import open_folder
from crawlerproj.store.view import RunView
from crawlerproj.urls import origin_of, web_url


@dataclass(frozen=True)
class Location:
    path: Path
    store: str | None = field(default=None, repr=False)
    crawl_id: str | None = None

    def open(self, *, lock: bool = False) -> Folder:
        return open_folder(self.path, self.store, self.crawl_id, lock=lock)


def locate(
    folder: str | os.PathLike[str] | None, store: str | None, crawl_id: str | None
) -> Location:
    """Raises `UsageError` if that is too little to go by."""
    given = validated({"store": store, "crawl_id": crawl_id})
    store, crawl_id = given["store"], given["crawl_id"]
    check_has_store(crawl_id, store)
    if folder is None:
        if not crawl_id:
            raise UsageError("name a crawl: give its folder, or its store and crawl_id")
        return Location(Path("crawls", crawl_id).absolute(), store, crawl_id)
    path = Path(folder).expanduser().absolute()
    if store:
        return Location(path, store, crawl_id or _reported_id(path) or path.name)
    if not (path / LEDGER).exists() and _reported_id(path):
        raise UsageError(f"The ledger of the crawl in {path} is in a database: give its store.")
    return Location(path)


def _reported_id(path: Path) -> str | None:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        crawl_id = json.loads((path / REPORT).read_bytes())["options"]["crawl_id"]
        return crawl_id if isinstance(crawl_id, str) else None
    return None


def absolute_url(view: RunView, typed: str) -> str:
    """The URL that a user means. A path stands for that path on the first seed's origin."""
    if typed.startswith("/"):
        typed = origin_of(next(view.seed_urls())) + typed
    absolute = web_url(validated({"url": [typed]})["urls"][0], routes=True)
    assert absolute
    return absolute
