"""Where a crawl's search index is kept, and who may use it when."""

import contextlib
import hashlib
import math
import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from platformdirs import user_cache_path

from crawlerproj.errors import StorageError
from crawlerproj.store.folder import LEDGER, SEARCH_INDEX, Folder
from crawlerproj.store.read_only import is_read_only
from crawlerproj.store.search_index import SearchIndex
from crawlerproj.store.sqlite import SqliteDatabase

T = TypeVar("T")

_UNUSED_SECONDS = 30 * 24 * 3600  # After which an index in the user's cache is removed.


def with_index(folder: Folder, work: Callable[[SearchIndex], T], patience: float = math.inf) -> T:
    """Runs `work` while no other search has the index. A damaged index is replaced.

    Raises `TimeoutError` after waiting for `patience` seconds.
    """
    try:
        path = _path_for(folder)
        with FileLock(f"{path}.lock", timeout=-1 if math.isinf(patience) else patience):
            try:
                return _run(path, work)
            except sqlite3.DatabaseError as error:
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    raise
            _remove(path)
            return _run(path, work)
    except TimeoutError:
        raise
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"Can't use the search index of {folder.path}: {error}.") from error


def _run(path: Path, work: Callable[[SearchIndex], T]) -> T:
    if path.is_symlink():  # The folder may be anyone's, and the link lead anywhere.
        path.unlink()
    with contextlib.closing(SearchIndex(path)) as index:
        return work(index)


def _path_for(folder: Folder) -> Path:
    """Beside the ledger if that can be written, and else in the user's cache."""
    beside = folder.path / SEARCH_INDEX
    is_shared = not isinstance(folder.database, SqliteDatabase)
    if not (is_shared or is_read_only(folder.path / LEDGER) or is_read_only(beside)):
        return beside
    cache = user_cache_path("crawlerproj") / "search"
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    crawl = getattr(folder, "crawl_id", None) or folder.path.resolve()
    path = cache / f"{hashlib.sha256(os.fsencode(crawl)).hexdigest()[:24]}.db"
    path.touch()
    for other in cache.glob("*.db"):
        with contextlib.suppress(FileNotFoundError):  # Another search has just removed it.
            if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                _remove(other)
    return path


def _remove(path: Path) -> None:
    for suffix in ("-journal", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
