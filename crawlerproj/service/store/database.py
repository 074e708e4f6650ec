"""The connection to the service's SQLite file, and the base class of its tables."""

import contextlib
import sqlite3
from collections.abc import Iterator
from dataclasses import fields
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import orjson

from crawlerproj.errors import StorageError, UsageError
from crawlerproj.service.records import Record

SCHEMA_VERSION = 1  # schema/N.sql makes format N of the one before.
_APPLICATION_ID = int.from_bytes(b"crws")

R = TypeVar("R", bound=Record)

sqlite3.register_converter("JSON", orjson.loads)
sqlite3.register_converter("BOOLEAN", lambda value: value == b"1")


class Database:
    """A SQLite connection for one thread, which migrates the schema when it opens.

    A statement outside `transaction` is committed at once.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            path.touch(0o600)
            self._connection = sqlite3.connect(
                path, isolation_level=None, detect_types=sqlite3.PARSE_DECLTYPES
            )
        except (OSError, sqlite3.Error) as error:
            raise UsageError(f"Can't open {path}: {error}.") from None
        self._upgrade()
        self.run("PRAGMA foreign_keys = ON")
        self.run("PRAGMA secure_delete = ON")  # A job's headers and cookies go when it ends.

    def run(self, sql: str, *values: object) -> list[Any]:
        stored = [orjson.dumps(x) if isinstance(x, list | dict) else x for x in values]
        try:
            return self._connection.execute(sql, stored).fetchall()
        except sqlite3.Error as error:
            raise StorageError(f"Can't use {self._path}: {error}.") from error

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Makes the enclosed statements atomic. Don't await inside: tasks share the connection."""
        self.run("SAVEPOINT work")
        try:
            yield
            self.run("RELEASE work")
        except BaseException:
            self._connection.rollback()
            raise

    def close(self) -> None:
        self._connection.close()

    def _upgrade(self) -> None:
        [(application,)], [(version,)] = map(
            self.run, ("PRAGMA application_id", "PRAGMA user_version")
        )
        if application != _APPLICATION_ID and self.run("SELECT 1 FROM sqlite_master"):
            raise UsageError(f"{self._path} is not the service's database, so it was left alone.")
        if version > SCHEMA_VERSION:
            raise UsageError(
                f"{self._path} was written by a newer crawlerproj (format {version}; this one"
                f" reads up to {SCHEMA_VERSION}). Upgrade."
            )
        for step in range(version + 1, SCHEMA_VERSION + 1):
            schema = (files(__package__) / f"schema/{step}.sql").read_text("utf-8")
            self._connection.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {schema} PRAGMA user_version = {step};"
                f" PRAGMA application_id = {_APPLICATION_ID}; COMMIT;"
            )


class PageWindow(NamedTuple):
    """Selects one page of a paginated list. Pages are numbered from 1."""

    page: int = 1
    per_page: int = 20

    @property
    def skip(self) -> int:
        return (self.page - 1) * self.per_page


class Table(Generic[R]):
    """Stores the records of one dataclass, with a column for each field."""

    name: str
    record: type[R]

    def __init__(self, database: Database) -> None:
        self._db = database
        self._columns = [field.name for field in fields(self.record)]

    def add(self, record: R) -> R:
        names, marks = ", ".join(self._columns), ", ".join("?" * len(self._columns))
        values = (getattr(record, name) for name in self._columns)
        self._db.run(f"INSERT INTO {self.name} ({names}) VALUES ({marks})", *values)
        return record

    def change(self, record: R, **values: object) -> R:
        assignments = ", ".join(f"{name} = ?" for name in values)
        sql = f"UPDATE {self.name} SET {assignments} WHERE id = ?"
        self._db.run(sql, *values.values(), record.id)
        vars(record).update(values)
        return record

    def remove(self, record: R) -> None:
        self._db.run(f"DELETE FROM {self.name} WHERE id = ?", record.id)

    def get(self, workspace: str, record: str) -> R | None:
        return self._first("workspace = ? AND id = ?", workspace, record)

    def count(self, workspace: str) -> int:
        return self._count("workspace = ?", workspace)

    def listing(
        self, workspace: str, window: PageWindow, **equal: str | None
    ) -> tuple[list[R], int]:
        """Returns one page of a workspace's records, newest first, and their total.

        `equal` filters by column. A filter that is None is ignored.
        """
        given = {"workspace": workspace} | {k: v for k, v in equal.items() if v is not None}
        where = " AND ".join(f"{name} = ?" for name in given)
        records = self._select(
            f"{where} ORDER BY created_at DESC, id LIMIT ? OFFSET ?",
            *(*given.values(), window.per_page, window.skip),
        )
        return records, self._count(where, *given.values())

    def _select(self, where: str, *values: object) -> list[R]:
        sql = f"SELECT {', '.join(self._columns)} FROM {self.name} WHERE {where}"
        rows = self._db.run(sql, *values)
        return [self.record(**dict(zip(self._columns, row, strict=True))) for row in rows]

    def _first(self, where: str, *values: object) -> R | None:
        return next(iter(self._select(f"{where} LIMIT 1", *values)), None)

    def _count(self, where: str, *values: object) -> int:
        return int(self._db.run(f"SELECT count(*) FROM {self.name} WHERE {where}", *values)[0][0])
