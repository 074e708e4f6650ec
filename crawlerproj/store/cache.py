"""Each page's last answer, whichever run got it: the cache, and what `change` compares with."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from crawlerproj.errors import DamagedRecord
from crawlerproj.records import Body, CacheEntry, CacheWrite, Entry, Fate, Lease, Outcome
from crawlerproj.store.codec import Packer, from_json, to_fate
from crawlerproj.store.database import Database, atomic
from crawlerproj.store.view import RunView

_RUNS_REMEMBERED = 30  # For a page that no run has reached since, because all were cut short.
_AT_ONCE = 256  # Keys in one query.

Slots = list[dict[str, Any]] | None


class ResponseCache:
    def __init__(self, database: Database, run: int) -> None:
        self._db, self._run = database, run
        self._packer = Packer()
        self._any = bool(database.row("SELECT 1 FROM runs WHERE id < ?", run))

    def attach(self, leases: Iterable[Lease]) -> None:
        """Gives each lease its URL's last answer. One that was put back counts as earlier."""
        wanted = {lease.key: lease for lease in leases if self._any or lease.was_put_back}
        for keys in (list(wanted)[at : at + _AT_ONCE] for at in range(0, len(wanted), _AT_ONCE)):
            rows = self._db.rows(
                f"""SELECT a.run, a.url, a.body, b.slots IS NOT NULL, a.etag, a.modified,
                           a.content_hash, a.fetched_at, a.outcome, a.reason, a.detail, a.status,
                           a.headers, a.key
                    FROM answers a LEFT JOIN bodies b ON b.id = a.body
                    WHERE a.key IN ({", ".join("?" * len(keys))})""",
                *keys,
            )
            for row in rows:
                lease = wanted[row[13]]
                earlier = row[0] < self._run or lease.was_put_back
                lease.stored = CacheEntry._make((earlier, *row[1:8], to_fate(*row[8:12]), row[12]))

    @atomic
    def parsed_pages(self, pages: Iterable[int], recipe: str) -> dict[int, tuple[str, bytes]]:
        """The URL and the saved `ParsedPage` of some pages, if `recipe` is their cache key."""
        sql = """SELECT url, reading FROM pages p JOIN bodies b ON b.id = p.body
                 WHERE p.id = ? AND recipe = ?"""
        rows = ((page, self._db.row(sql, page, recipe)) for page in pages)
        found = ((page, row[0], self._saved_page(row[1])) for page, row in rows if row)
        return {page: (url, saved) for page, url, saved in found if saved}

    async def body_of(self, answer: CacheWrite) -> Body:
        """The body of a response that is about to be written, be it new or stored already."""
        if isinstance(answer.body, bytes):
            return Body(Packer().unpack(answer.body), answer.content_type)
        assert answer.body
        return await self.body(answer.body)

    @atomic
    def body(self, body: int) -> Body:
        sql = "SELECT data, content_type FROM bodies WHERE id = ?"
        data, content_type = self._db.row(sql, body) or (b"", "")
        return Body(self._packer.unpack(data), content_type)

    @atomic
    def parsed(self, body: int, recipe: str) -> tuple[bytes, Slots]:
        """A body's saved `ParsedPage`, empty unless `recipe` is its cache key, and its ad slots."""
        sql = "SELECT CASE WHEN recipe = ? THEN reading END, slots FROM bodies WHERE id = ?"
        reading, slots = self._db.row(sql, recipe, body) or (None, None)
        return self._saved_page(reading), slots and from_json(slots)

    def _saved_page(self, packed: bytes | None) -> bytes:
        """Unpacks a saved `ParsedPage`. A damaged one is empty, since its body can be parsed."""
        with contextlib.suppress(DamagedRecord):
            return self._packer.unpack(packed) if packed else b""
        return b""

    def keep(
        self, lease: Lease, fate: Fate, answer: CacheWrite, content_hash: str | None
    ) -> int | None:
        """Stores a URL's answer, and returns the id of its body if it has one."""
        body = answer.body
        if isinstance(body, bytes):
            slots = None if answer.slots is None else orjson.dumps(answer.slots)
            body = self._db.insert(
                """INSERT INTO bodies (content_type, slots, recipe, data, reading)
                   VALUES (?, ?, ?, ?, ?)""",
                *(answer.content_type, slots, answer.extraction, body, answer.parsed),
            )
        elif answer.parsed:
            sql = "UPDATE bodies SET recipe = ?, reading = ? WHERE id = ?"
            self._db.write(sql, answer.extraction, answer.parsed, body)
        if lease.stale:
            self._db.write("UPDATE answers SET run = ? WHERE key = ?", self._run, lease.key)
            return body
        self._db.write(
            """INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT (key) DO UPDATE SET
                   (run, url, outcome, reason, detail, status, body, etag, modified, fetched_at)
                   = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11),
                   content_hash = coalesce(?12, answers.content_hash), headers = ?13""",
            *(lease.key, self._run, lease.url, *fate, body, answer.etag, answer.modified),
            *(answer.fetched_at, content_hash, answer.headers),
        )
        return body

    def missing(self) -> Iterator[tuple[str, str, Entry | None]]:
        """The key, URL and any row of each page that was collected before, and not in this run."""
        view = RunView(self._db, self._run)
        rows = self._db.rows(
            """SELECT key, url FROM answers a WHERE content_hash IS NOT NULL AND NOT EXISTS
               (SELECT 1 FROM urls u WHERE u.run = ? AND u.key = a.key AND u.outcome = ?)""",
            *(self._run, Outcome.COLLECTED),
        )
        return ((key, url, view.find(key)) for key, url in rows)

    def forget(self, gone: list[str]) -> None:
        """Forgets the pages that are gone, so that one which comes back is new."""
        sql = "UPDATE answers SET content_hash = NULL WHERE key = ?"
        self._db.write_many(sql, ((key,) for key in gone))

    def spare(self) -> None:
        """Keeps this run from counting towards the age of the answers that it didn't meet."""
        self._db.write("UPDATE answers SET run = run + 1 WHERE run < ?", self._run)

    def expire(self, *, unseen_too: bool) -> None:
        oldest = self._run - (1 if unseen_too else _RUNS_REMEMBERED)
        self._db.write("DELETE FROM answers WHERE run < ?", oldest)
