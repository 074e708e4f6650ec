"""Connects to a SQLite file that this user may read but not write."""

import os
import sqlite3
from pathlib import Path

_WITHOUT_LOCKS = "win32-none" if os.name == "nt" else "unix-none"


def is_read_only(path: Path) -> bool:
    """Whether a file exists, and it or its folder is closed to this user's writes."""
    return path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Connects without making any file, and sees the commits that are still in the log."""
    path = path.resolve()
    uri = f"{path.as_uri()}?mode=ro"
    if not Path(f"{path}-wal").exists():  # SQLite would have to create the log to read.
        return _connect(f"{uri}&immutable=1")
    if os.access(f"{path}-shm", os.R_OK):  # A crawl may be running, and this respects its locks.
        return _connect(uri)
    connection = _connect(f"{uri}&vfs={_WITHOUT_LOCKS}")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # It keeps the log's index in memory.
    return connection


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, isolation_level=None)
