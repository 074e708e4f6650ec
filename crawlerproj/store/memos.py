"""What is kept over runs so that it is not asked twice, such as what models have answered."""

from typing import Any

import orjson

from crawlerproj.store.database import Database, atomic

_RUNS_REMEMBERED = 30


class Memos:
    """Stored answers by topic and key. A key stands for all that its answer depends on."""

    def __init__(self, database: Database, run: int) -> None:
        self._db, self._run = database, run

    def peek(self, topic: str, key: str) -> Any:
        """Returns a memo, or None if there is none, without counting that as a use."""
        sql = "SELECT value FROM memos WHERE topic = ? AND key = ?"
        row = self._db.row(sql, topic, self._db.fit(key))
        return orjson.loads(row[0]) if row else None

    @atomic
    def recall(self, topic: str, key: str) -> Any:
        """Returns a memo as `peek` does, and counts that as a use."""
        value = self.peek(topic, key)
        if value is not None:
            sql = "UPDATE memos SET run = ? WHERE topic = ? AND key = ?"
            self._db.write(sql, self._run, topic, self._db.fit(key))
        return value

    @atomic
    def keep(self, topic: str, key: str, value: object) -> None:
        """Stores a memo and commits at once, because the answer may have been paid for."""
        self._db.write(
            """INSERT INTO memos VALUES (?, ?, ?, ?)
               ON CONFLICT (topic, key) DO UPDATE SET run = excluded.run, value = excluded.value""",
            *(topic, self._db.fit(key), self._run, orjson.dumps(value)),
        )
        self._db.commit()

    def expire(self) -> None:
        self._db.write("DELETE FROM memos WHERE run < ?", self._run - _RUNS_REMEMBERED)
