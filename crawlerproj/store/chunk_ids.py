"""The ids of the chunks that a run wrote, and of those that were written before it."""

from collections.abc import Iterable, Iterator

import orjson

from crawlerproj.store.database import Database

# The topics of notes that are named by a chunk's id, and hold its URL.
_NOW, _BEFORE = "chunks", "earlier chunks"
_WHEN = ""  # The name of one more note in each, with the start of the run. It sorts first.
_AT_ONCE = 5000


class ChunkIds:
    def __init__(self, database: Database, run: int) -> None:
        self._db, self._run = database, run

    def are_written(self) -> bool:
        return self._when(self._run, _NOW) is not None

    def compared_with(self) -> str | None:
        """The start of the last run before this one that has had chunks written."""
        return self._when(self._run, _BEFORE)

    def keep(self, chunks: Iterable[tuple[str, str]], started_at: str) -> None:
        """Records the id and the URL of each of the run's chunks."""
        self._clear(_NOW)
        sql = "INSERT INTO notes VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        self._db.write_many(sql, ((self._run, _NOW, it, orjson.dumps(url)) for it, url in chunks))
        self._db.write(sql, self._run, _NOW, _WHEN, orjson.dumps(started_at))
        self._db.commit()

    def inherit(self, before: int) -> None:
        """Copies the ids of the run `before` or, if it has none, those that it inherited."""
        self._clear(_BEFORE)
        self._db.write(
            f"""INSERT INTO notes SELECT {self._run:d}, '{_BEFORE}', name, value FROM notes
                WHERE run = ? AND topic = ?""",
            *(before, _NOW if self._when(before, _NOW) else _BEFORE),
        )

    def added(self) -> Iterator[tuple[str, str]]:
        return self._only_in(_NOW, _BEFORE)

    def deleted(self) -> Iterator[tuple[str, str]]:
        return self._only_in(_BEFORE, _NOW)

    def _only_in(self, topic: str, other: str) -> Iterator[tuple[str, str]]:
        sql = f"""SELECT name, value FROM notes n WHERE run = ? AND topic = ? AND name > ?
                  AND NOT EXISTS (SELECT 1 FROM notes WHERE run = n.run AND topic = ?
                                  AND name = n.name) ORDER BY name LIMIT {_AT_ONCE}"""
        last = _WHEN
        while rows := list(self._db.rows(sql, self._run, topic, last, other)):
            last = rows[-1][0]
            yield from ((name, orjson.loads(url)) for name, url in rows)

    def _when(self, run: int, topic: str) -> str | None:
        sql = "SELECT value FROM notes WHERE run = ? AND topic = ? AND name = ?"
        row = self._db.row(sql, run, topic, _WHEN)
        return str(orjson.loads(row[0])) if row else None

    def _clear(self, topic: str) -> None:
        self._db.write("DELETE FROM notes WHERE run = ? AND topic = ?", self._run, topic)
