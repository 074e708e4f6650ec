"""The runs that a ledger holds."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import orjson

from crawlerproj.records import Verdict, timestamp
from crawlerproj.store.database import Database
from crawlerproj.store.memos import Memos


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
        return self._last("1")

    def numbered(self, run: int) -> RunInfo | None:
        return self._last(f"id = {run:d}")

    def latest_with_pages(self) -> RunInfo | None:
        return self._last("EXISTS (SELECT 1 FROM pages WHERE run = runs.id)")

    def latest_good(self) -> RunInfo | None:
        """The last run that ended with pages."""
        return self._last("verdict != 'failed'")

    def begin(self, options: Mapping[str, Any], rules: Mapping[str, Any]) -> RunInfo:
        self._db.write(
            "INSERT INTO runs (options, rules, started_at) VALUES (?, ?, ?)",
            *(json.dumps(options), json.dumps(rules), timestamp()),
        )
        run = self.latest()
        assert run
        return run

    def resume(self, run: RunInfo, options: Mapping[str, Any]) -> RunInfo:
        """Puts back what was in flight or parked, and what a budget, now perhaps larger, cut."""
        self._db.write("UPDATE runs SET options = ? WHERE id = ?", json.dumps(options), run.id)
        self._db.write(
            """UPDATE urls SET outcome = 'queued', reason = NULL, hold = 0, ended = NULL
               WHERE run = ? AND (hold IN (1, 2) OR reason IN ('limit', 'budget'))""",
            run.id,
        )
        return run._replace(options=dict(options))

    def note(self, run: int, topic: str, values: Mapping[str, object]) -> None:
        self._db.write_many(
            "INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?)",
            [(run, topic, name, orjson.dumps(value)) for name, value in values.items()],
        )

    def end(self, run: int, verdict: Verdict) -> None:
        """Also forgets old runs, so that a daily crawl doesn't grow the ledger for ever."""
        self._db.write("UPDATE runs SET verdict = ? WHERE id = ?", verdict.value, run)
        self._db.write("DELETE FROM learnt")
        Memos(self._db, run).expire()
        old = self._db.rows(
            """SELECT id FROM runs WHERE id != ? AND id IS NOT
               (SELECT max(id) FROM runs WHERE verdict != 'failed')""",
            run,
        )
        ids = list(old)
        for table in ("pages", "urls", "notes"):
            self._db.write_many(f"DELETE FROM {table} WHERE run = ?", ids)
        self._db.write_many("DELETE FROM runs WHERE id = ?", ids)
        self._db.write(
            """DELETE FROM bodies WHERE id NOT IN
               (SELECT body FROM answers WHERE body NOT NULL UNION ALL SELECT body FROM pages)"""
        )
        self._db.commit()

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
