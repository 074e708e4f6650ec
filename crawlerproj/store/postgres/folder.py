"""A crawl's folder whose ledger is in PostgreSQL."""

import contextlib
import hashlib
import re
import time
import uuid
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from crawlerproj.errors import UsageError
from crawlerproj.store.database import check_version
from crawlerproj.store.folder import Folder, FolderInUse, take_lock
from crawlerproj.store.postgres.database import PostgresDatabase
from crawlerproj.store.postgres.workers import Workers

SCHEMA_VERSION = 2  # schema/N.sql makes format N of the one before.
_LOCK_TRIED_EVERY = 0.05
_ID_FILE = ".crawlerproj.id"


def schema_of(crawl_id: str) -> str:
    """Names a crawl's schema: readably, and differently for every id."""
    words = re.sub(r"[^a-z0-9]+", "_", crawl_id.lower())[:40]
    return f"crawl_{words}_{hashlib.sha256(crawl_id.encode()).hexdigest()[:12]}"


class SharedFolder(Folder):
    """The folder of a shared crawl.

    An advisory lock lets one process at a time join, leave or write the files.

    Between those the folder itself is not touched, so workers may share it.
    """

    database: PostgresDatabase

    def __init__(
        self, path: Path, store: str, crawl_id: str, *, lock: bool = False, create: bool = False
    ) -> None:
        self.path, self.crawl_id = path, crawl_id
        self.database = PostgresDatabase(store, schema_of(crawl_id))
        self.workers = Workers(self.database)
        self._crawl_lock_id = int.from_bytes(
            hashlib.sha256(crawl_id.encode()).digest()[:8], signed=True
        )
        self.had_workers = False  # When that was last asked.
        self._lock = contextlib.ExitStack()
        with contextlib.ExitStack() as opened:
            opened.callback(self.database.close)
            opened.push(self._lock)
            if not create:  # Before a folder is made for a crawl that isn't there.
                self.database.atomically(lambda: self._prepare(create=False))
            if lock:
                self._wait_for_crawl_lock()
                self._lock.callback(take_lock(path, patience=5).release)
                self._file_prefix = self._read_file_prefix()
            if create:
                self.database.atomically(lambda: self._prepare(create=True))
            self._opened = opened.pop_all()

    def try_crawl_lock(self) -> bool:
        """Takes the crawl's advisory lock, if it is free."""
        (taken,) = self.database.row("SELECT pg_try_advisory_lock(?::bigint)", self._crawl_lock_id)
        if taken:
            self.database.on_reconnect = self._wait_for_crawl_lock
        return bool(taken)

    def try_lock(self) -> bool:
        """Takes the folder's own lock if it is free. A database restart drops the advisory one."""
        try:
            self._lock.callback(take_lock(self.path).release)
        except FolderInUse:
            return False
        self._file_prefix = self._read_file_prefix()
        return True

    def release_locks(self) -> None:
        """Releases the folder's lock and the crawl's advisory lock."""
        self._lock.close()
        self.database.on_reconnect = None
        self.database.row("SELECT pg_advisory_unlock_all()")

    def has_workers(self) -> bool:
        self.had_workers = self.workers.any_left()
        return self.had_workers

    def own_files(self) -> Iterator[str]:
        last = self._file_prefix
        sql = "SELECT name FROM files WHERE name > ? AND name ^@ ? ORDER BY name LIMIT 10000"
        while names := [name for (name,) in self.database.rows(sql, last, self._file_prefix)]:
            last = names[-1]
            yield from (name.removeprefix(self._file_prefix) for name in names)

    def forget(self) -> None:
        def start_again() -> None:
            # The files in other machines' folders are still there, and still the crawl's.
            self.database.write("CREATE TEMP TABLE elsewhere ON COMMIT DROP AS TABLE files")
            self.database.write(f'DROP SCHEMA "{self.database.schema}" CASCADE')
            self._prepare(create=True)
            self.database.write("INSERT INTO files TABLE elsewhere")

        self.remove(list(self.own_files()))
        self.database.atomically(start_again)

    def reopen(self) -> None:
        """Does nothing, since an error has cost only its own transaction."""

    def _read_file_prefix(self) -> str:
        """Reads the id that tells this folder from the crawl's others, wherever it is moved."""
        file = self.path / _ID_FILE
        with self.writing():
            if not file.exists():
                file.write_bytes(uuid.uuid4().hex.encode())
            return f"{hashlib.sha256(file.read_bytes()).hexdigest()[:16]}/"

    def _wait_for_crawl_lock(self) -> None:
        while not self.try_crawl_lock():  # Not in the server, where Ctrl-C would not reach it.
            time.sleep(_LOCK_TRIED_EVERY)

    def _prepare(self, create: bool) -> None:
        database, version = self.database, 0
        if database.row("SELECT to_regclass('format')")[0]:
            (version,) = database.row("SELECT version FROM format")
        elif create:
            database.write(f'CREATE SCHEMA IF NOT EXISTS "{database.schema}"')
        else:
            raise UsageError(f"The store has no crawl with the id {self.crawl_id}.")
        check_version(f"The crawl {self.crawl_id}", version, SCHEMA_VERSION)
        for step in range(version + 1, SCHEMA_VERSION + 1) if create else ():
            database.write((files(__package__) / f"schema/{step}.sql").read_text("utf-8"))
            database.write("UPDATE format SET version = ?", step)
