"""Lists of URLs to work through, kept as notes whose names sort by host and then by URL."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import orjson

from crawlerproj.store.codec import from_json
from crawlerproj.store.database import Database, atomic
from crawlerproj.urls import host_of

_NAMED = 200  # Characters of a host, and of a URL.
_AT_ONCE = 200
_AFTER = "SELECT name, value FROM notes WHERE run = ? AND topic = ? AND name > ?"


def task_name(url: str) -> str:
    """A name for a URL that is short enough for an index."""
    return f"{host_of(url)[:_NAMED]} {url[:_NAMED]} {hashlib.sha256(url.encode()).hexdigest()[:24]}"


class TaskList:
    """One topic's tasks, each a JSON value. They are read in batches, so memory stays flat."""

    def __init__(self, database: Database, run: int, topic: str) -> None:
        self._db, self._run, self._topic = database, run, topic

    @atomic
    def add(self, by_url: Mapping[str, object]) -> None:
        """Adds a task for each URL that has none."""
        self._db.write_many(
            "INSERT INTO notes VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [(self._run, self._topic, task_name(url), orjson.dumps(by_url[url])) for url in by_url],
        )

    def hosts(self) -> Iterator[str]:
        last = ""
        while row := self._db.row(f"{_AFTER} ORDER BY name LIMIT 1", self._run, self._topic, last):
            host = row[0].partition(" ")[0]
            yield host
            last = f"{host}!"  # "!" follows " ".

    def values(self, host: str | None = None) -> Iterator[Any]:
        """The tasks of one host, or of all."""
        last, *end = (f"{host} ", f"{host}!") if host else ("",)
        sql = f"{_AFTER}{' AND name < ?' * len(end)} ORDER BY name LIMIT {_AT_ONCE}"
        while rows := list(self._db.rows(sql, self._run, self._topic, last, *end)):
            last = rows[-1][0]
            yield from (from_json(value) for _, value in rows)

    def __len__(self) -> int:
        sql = "SELECT count(*) FROM notes WHERE run = ? AND topic = ?"
        return int(self._db.row(sql, self._run, self._topic)[0])
