"""The SQLite file: opening it, its schema version, and grouped transactions."""

import contextlib
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from crawlerproj.errors import DamagedLedger, StorageError, UsageError
from crawlerproj.store.database import SCHEMA_VERSION, Database, Values, check_version
from crawlerproj.store.read_only import connect_read_only, is_read_only

_APPLICATION_ID = int.from_bytes(b"crwl")
_APPLICATION_ID_AT = 68  # Its offset in the file.


class SqliteDatabase(Database):
    """The ledger's SQLite file.

    Writes gather in one transaction until `commit`. It answers in microseconds, so it is called on
    the event loop.

    After one error every write fails. SQLite may have rolled back by then, and a later write that
    went through could record a page whose links were lost.

    With `create`, which is for a crawl, an older format is upgraded. Reading changes nothing.
    `is_ours` says whether anything beside the file shows that it was a ledger, should it not open.
    """

    def __init__(
        self, path: Path, *, create: bool = False, is_ours: Callable[[], bool] = lambda: False
    ) -> None:
        self.path = path
        is_new = not path.exists()
        self._broken: StorageError | None = None
        self._checkpointing: threading.Thread | None = None
        try:
            if not create and is_read_only(path):
                self._connection = connect_read_only(path)
            else:
                self._connection = sqlite3.connect(path, isolation_level=None)
        except sqlite3.Error as error:
            raise self._error(error) from error
        try:
            self._prepare(create, lambda: not is_new and is_ours())
        except BaseException:
            self.close()
            raise

    def rows(self, sql: str, *values: object) -> Iterator[Any]:
        try:
            yield from self._connection.execute(sql, values)
        except sqlite3.Error as error:
            if _is_damage(error) and not self._connection.in_transaction:
                raise self._error(error) from error  # No write was lost, so the rest is usable.
            raise self._break(error) from error

    def write(self, sql: str, *values: object) -> int:
        return self._written(self._connection.execute, sql, values).rowcount

    def write_many(self, sql: str, rows: Iterable[Values]) -> None:
        self._written(self._connection.executemany, sql, rows)

    def insert(self, sql: str, *values: object) -> int:
        return self._written(self._connection.execute, sql, values).lastrowid or 0

    def commit(self) -> None:
        if self._broken:
            raise self._broken
        try:
            self._connection.commit()
        except sqlite3.Error as error:
            raise self._break(error) from error

    def copy_to(self, path: Path) -> None:
        try:
            with contextlib.closing(sqlite3.connect(path)) as copy:
                self._connection.backup(copy)
        except sqlite3.Error as error:
            raise StorageError(f"Can't write {path}: {error}.") from error

    def prepare_to_close(self) -> None:
        self._checkpointing = threading.Thread(target=_checkpoint, args=(self.path,))
        self._checkpointing.start()

    def close(self) -> None:
        if self._checkpointing:
            self._checkpointing.join()
        self._connection.close()

    def _written(
        self, execute: Callable[[str, Any], sqlite3.Cursor], sql: str, values: object
    ) -> sqlite3.Cursor:
        if self._broken:
            raise self._broken
        try:
            if not self._connection.in_transaction:
                self._connection.execute("BEGIN IMMEDIATE")
            return execute(sql, values)
        except sqlite3.Error as error:
            raise self._break(error) from error

    def _prepare(self, create: bool, is_ours: Callable[[], bool]) -> None:
        run = self._connection.execute
        try:
            (application,) = run("PRAGMA application_id").fetchone()
            empty = not application and not run("SELECT 1 FROM sqlite_master").fetchone()
            if empty and is_ours():
                raise DamagedLedger(self.path, "it is empty")
            if empty and not create:
                raise UsageError(f"{self.path} is empty, so it holds no crawl. Crawl again.")
            if application != _APPLICATION_ID and not empty:
                raise self._foreign()
            (version,) = run("PRAGMA user_version").fetchone()
            check_version(self.path, version, SCHEMA_VERSION)
            if create and version < SCHEMA_VERSION:
                self._upgrade(version)
            # In WAL mode this survives a killed process whole, and a power cut consistently.
            run("PRAGMA synchronous = NORMAL")
            run("PRAGMA wal_autocheckpoint = 8192")
            run("PRAGMA cache_size = -8192")
        except sqlite3.Error as error:
            if _is_damage(error) and not (self._has_our_header() or is_ours()):
                raise self._foreign() from error
            raise self._error(error) from error

    def _upgrade(self, version: int) -> None:
        steps = range(version + 1, SCHEMA_VERSION + 1)
        schema = "".join((files(__package__) / f"schema/{n}.sql").read_text("utf-8") for n in steps)
        self._connection.executescript(
            f"PRAGMA journal_mode = WAL; BEGIN; {schema} PRAGMA application_id = {_APPLICATION_ID};"
            f" PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
        )

    def _has_our_header(self) -> bool:
        with contextlib.suppress(OSError), self.path.open("rb") as file:
            file.seek(_APPLICATION_ID_AT)
            return int.from_bytes(file.read(4)) == _APPLICATION_ID
        return False

    def _foreign(self) -> UsageError:
        return UsageError(
            f"{self.path} is not a crawlerproj ledger, so it was left alone."
            " Move it away, or choose another `out`."
        )

    def _error(self, error: sqlite3.Error) -> StorageError:
        if _is_damage(error):
            return DamagedLedger(self.path, f"it is cut short or overwritten ({error})")
        hint = " (is the disk full?)" if "I/O" in str(error) else ""
        return StorageError(f"Can't use {self.path}: {error}{hint}.")

    def _break(self, error: sqlite3.Error) -> StorageError:
        self._broken = self._broken or self._error(error)
        return self._broken


def _is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # Python's own errors have none.
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "decode" in str(error)


def _checkpoint(path: Path) -> None:
    """Copies the log into the file. If that fails the log stays, and nothing is lost."""
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("PRAGMA wal_checkpoint(PASSIVE)")
