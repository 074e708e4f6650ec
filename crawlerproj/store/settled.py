"""Reads the URLs that have their outcome, a range at a time: a job's results."""

import time
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from crawlerproj.records import Body, Fate, Outcome
from crawlerproj.store.codec import Packer, to_fate
from crawlerproj.store.database import Database
from crawlerproj.urls import natural_key

Order = Literal["time", "url", "depth"]
Kind = Literal["read", "failed", "skipped"]

_ORDERS: dict[Order, tuple[str, ...]] = {
    "time": ("ended", "id"),
    "url": ("coalesce(requested_url, url)", "id"),
    "depth": ("depth", "id"),
}
# The first two kinds are those of `Fate.is_processed`.
_KIND = """CASE WHEN outcome IN ('collected', 'traversed', 'duplicate') THEN 'read'
                WHEN outcome = 'failed' OR (outcome = 'skipped' AND status IS NOT NULL)
                THEN 'failed' ELSE 'skipped' END"""
_ROWS = f"""SELECT id, key, url, coalesce(requested_url, url), depth, ended, rendered, {_KIND},
                   outcome, reason, detail, status FROM urls"""
_OF_KIND = f"urls WHERE +run = ?1 AND ended IS NOT NULL AND (?2 IS NULL OR {_KIND} = ?2)"
# The lists that clients page through. Any other is sorted when it is asked for.
_RANKED: tuple[tuple[Order, Kind | None], ...] = (
    ("time", None),
    ("url", None),
    ("depth", None),
    ("time", "read"),
)


class Row(NamedTuple):
    id: int
    key: str
    url: str
    requested_url: str
    depth: int
    ended: int  # Microseconds since 1970.
    rendered: bool
    kind: Kind
    fate: Fate


class Totals(NamedTuple):
    read: int = 0
    rendered: int = 0  # Of those that were read.
    failed: int = 0
    skipped: int = 0
    queued: int = 0
    not_pages: int = 0  # Of those that failed: answered, but skipped.


class Settled:
    def __init__(self, database: Database, run: int) -> None:
        self._db, self._run = database, run

    def rows(
        self,
        order: Order = "time",
        *,
        backwards: bool = False,
        kind: Kind | None = None,
        skip: int = 0,
        most: int = -1,
    ) -> Iterator[Row]:
        """Yields a range of the rows, in some order.

        By time, later rows only ever come after earlier ones, so paging a live run is safe.
        """
        if length := self._length_of(order, kind):
            beyond, direction = ("<=", "DESC") if backwards else (">", "ASC")
            ids = self._db.rows(
                f"""SELECT id FROM ranks WHERE run = ? AND list = ? AND rank {beyond} ?
                    ORDER BY rank {direction} LIMIT ?""",
                *(self._run, _list_name(order, kind), length - skip if backwards else skip, most),
            )
        else:
            by = ", ".join(column + " DESC" * backwards for column in _ORDERS[order])
            sql = f"SELECT id FROM {_OF_KIND} ORDER BY {by} LIMIT ?3 OFFSET ?4"
            ids = self._db.rows(sql, self._run, kind, most, skip)
        return (_row(self._db.row(f"{_ROWS} WHERE id = ?", entry)) for (entry,) in ids)

    def row(self, entry: int) -> Row | None:
        sql = f"{_ROWS} WHERE id = ? AND run = ? AND ended IS NOT NULL"
        row = self._db.row(sql, entry, self._run)
        return _row(row) if row else None

    def totals(self) -> Totals:
        counts = dict.fromkeys(Totals._fields, 0)
        for kind, count, rendered, skipped in self._db.rows(
            f"""SELECT CASE WHEN ended IS NULL THEN 'queued' ELSE {_KIND} END, count(*),
                       sum(rendered), sum(outcome = 'skipped') FROM urls
                WHERE +run = ? AND (ended IS NOT NULL OR outcome = 'queued') GROUP BY 1""",
            self._run,
        ):
            counts[kind] = count
            counts["rendered"] += rendered * (kind == "read")
            counts["not_pages"] += skipped * (kind == "failed")
        return Totals(**counts)

    def page_of(self, row: Row) -> int | None:
        """The id of a row's record. A duplicate has that of the page which it repeats."""
        url = row.fate.detail if row.fate.outcome is Outcome.DUPLICATE else row.url
        return self.page_at(url)

    def page_at(self, url: str) -> int | None:
        sql = "SELECT id FROM pages WHERE run = ? AND sort_key = ? AND url = ?"
        page = self._db.row(sql, self._run, natural_key(url), url)
        return page[0] if page else None

    def body_of(self, row: Row) -> Body | None:
        """A row's stored body. Only the latest run's rows have one."""
        found = self._db.row(
            """SELECT data, content_type FROM answers a JOIN bodies b ON b.id = a.body
               WHERE a.key = ? AND a.run = ?""",
            *(row.key, self._run),
        )
        return Body(Packer().unpack(found[0]), found[1]) if found else None

    def confirmed(self, since: str, skip: int, most: int) -> tuple[int, list[str]]:
        """How many pages any run has found in place since then, and some of their URLs."""
        pages = "answers WHERE outcome = 'collected' AND content_hash NOT NULL AND fetched_at >= ?"
        (count,) = self._db.row(f"SELECT count(*) FROM {pages}", since)
        sql = f"SELECT url FROM {pages} ORDER BY key LIMIT ? OFFSET ?"
        return count, [url for (url,) in self._db.rows(sql, since, most, skip)]

    def seal(self) -> None:
        """Closes a run that will never go on, for fast paging. Harmless to repeat.

        Settles what was still queued, and each seed that only led to another's page. Then ranks the
        rows, because even with an index OFFSET walks past every row before a page.
        """
        self._db.write(
            """UPDATE urls SET outcome = 'skipped', reason = 'budget', hold = 0,
                               detail = 'the job ended first'
               WHERE run = ? AND outcome = 'queued'""",
            self._run,
        )
        self._db.write(
            """UPDATE urls SET ended = ?2 WHERE run = ?1 AND ended IS NULL AND (reason = 'budget'
                   OR (depth = 0 AND outcome = 'redirected' AND id NOT IN
                       (SELECT parent FROM urls WHERE run = ?1 AND parent IS NOT NULL)))""",
            *(self._run, time.time_ns() // 1000),
        )
        self._db.write(
            """CREATE TABLE IF NOT EXISTS ranks (run INTEGER, list TEXT, rank INTEGER, id INTEGER,
                                                 PRIMARY KEY (run, list, rank)) WITHOUT ROWID"""
        )
        self._db.write("DELETE FROM ranks")
        for order, kind in _RANKED:
            by = ", ".join(_ORDERS[order])
            self._db.write(
                f"""INSERT INTO ranks
                    SELECT ?1, ?3, row_number() OVER (ORDER BY {by}), id FROM {_OF_KIND}""",
                *(self._run, kind, _list_name(order, kind)),
            )
        self._db.commit()

    def _length_of(self, order: Order, kind: Kind | None) -> int | None:
        """The length of a list of rows, or None unless that list has been ranked."""
        if not self._db.row("SELECT 1 FROM sqlite_master WHERE name = 'ranks'"):
            return None
        sql = "SELECT max(rank) FROM ranks WHERE run = ? AND list = ?"
        length: int | None = self._db.row(sql, self._run, _list_name(order, kind))[0]
        return length


def _list_name(order: Order, kind: Kind | None) -> str:
    return f"{kind} by {order}" if kind else order


def _row(row: Any) -> Row:
    return Row._make((*row[:8], to_fate(*row[8:])))
