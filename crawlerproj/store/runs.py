"""The runs that a ledger holds."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import orjson

from crawlerproj.records import Verdict, timestamp
from crawlerproj.store.database import Database
from crawlerproj.store.memos import Memos

# The topic of a note on a run that found too few pages to replace the one before.
SHRUNK = "shrunk"
_COUNTS = f"NOT EXISTS (SELECT 1 FROM notes WHERE run = runs.id AND topic = '{SHRUNK}')"
_IS_GOOD = f"verdict != 'failed' AND {_COUNTS}"


class RunInfo(NamedTuple):
    id: int
    options: dict[str, Any]
    rules: dict[str, Any]
    started_at: str
    seconds: float
    verdict: Verdict | None  # None while it can be resumed.


class Runs:
    def __init__(self, database: Database) -> None:
        self._db = database

    def latest(self) -> RunInfo | None:
        return self._last("1 = 1")

    def numbered(self, run: int) -> RunInfo | None:
        return self._last(f"id = {run:d}")

    def latest_with_pages(self) -> RunInfo | None:
        return self._last(f"EXISTS (SELECT 1 FROM pages WHERE run = runs.id) AND {_COUNTS}")

    def latest_good(self) -> RunInfo | None:
        """The last run that ended with pages."""
        return self._last(_IS_GOOD)

    def begin(self, options: Mapping[str, Any], rules: Mapping[str, Any]) -> RunInfo:
        before = self.latest()
        self._db.write(
            """INSERT INTO runs (id, options, rules, started_at) VALUES (?, ?, ?, ?)
               ON CONFLICT DO NOTHING""",
            *(before.id + 1 if before else 1, json.dumps(options), json.dumps(rules), timestamp()),
        )
        run = self.latest()
        assert run
        return run

    def resume(self, run: RunInfo, options: Mapping[str, Any]) -> RunInfo:
        """Reopens an interrupted run.

        Puts back what was in flight or parked, and what a budget, now perhaps larger, cut.
        """
        self._db.write("UPDATE runs SET options = ? WHERE id = ?", json.dumps(options), run.id)
        self._db.write(
            """UPDATE urls SET outcome = 'queued', reason = NULL, hold = 0, ended = NULL
               WHERE run = ? AND (hold IN (1, 2) OR reason IN ('limit', 'budget'))""",
            run.id,
        )
        return run._replace(options=dict(options))

    def note(self, run: int, topic: str, values: Mapping[str, object]) -> None:
        self._db.write_many(
            """INSERT INTO notes VALUES (?, ?, ?, ?)
               ON CONFLICT (run, topic, name) DO UPDATE SET value = excluded.value""",
            [(run, topic, *self._note_columns(name, values[name])) for name in values],
        )

    def end(self, run: int, verdict: Verdict) -> None:
        """Ends a run and forgets old ones, so that daily crawls don't grow the ledger for ever."""
        self._db.atomically(lambda: self._end(run, verdict))
        self._db.commit()

    def _note_columns(self, name: str, value: object) -> tuple[str, bytes]:
        """Encodes a note. A name too long for the index follows the value, on a line of its own."""
        fitted, data = self._db.fit(name), orjson.dumps(value)
        return fitted, data if fitted == name else b"\n".join((data, name.encode()))

    def _end(self, run: int, verdict: Verdict) -> None:
        self._db.write("UPDATE runs SET verdict = ? WHERE id = ?", verdict.value, run)
        self._db.write("DELETE FROM learnt")
        Memos(self._db, run).expire()
        old = self._db.rows(
            f"""SELECT id FROM runs WHERE id != ? AND id !=
               (SELECT coalesce(max(id), 0) FROM runs WHERE {_IS_GOOD})""",
            run,
        )
        ids = list(old)
        for table in ("pages", "urls", "notes"):
            self._db.write_many(f"DELETE FROM {table} WHERE run = ?", ids)
        self._db.write_many("DELETE FROM runs WHERE id = ?", ids)
        self._db.write(
            """DELETE FROM bodies WHERE id IN (
                   SELECT id FROM bodies EXCEPT SELECT body FROM answers
                   EXCEPT SELECT body FROM pages)"""
        )

    def _last(self, condition: str) -> RunInfo | None:
        row = self._db.row(
            f"""SELECT id, options, rules, started_at, seconds, verdict FROM runs
                WHERE {condition} ORDER BY id DESC LIMIT 1"""
        )
        if row is None:
            return None
        run, options, rules, started_at, seconds, verdict = row
        ended = Verdict(verdict) if verdict else None
        return RunInfo(run, json.loads(options), json.loads(rules), started_at, seconds, ended)
