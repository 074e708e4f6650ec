"""Reads one run from the ledger. Everything is streamed, so memory doesn't grow with the crawl."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from crawlerproj.errors import DamagedLedger, DamagedRecord
from crawlerproj.records import Body, Entry, Fate, Outcome, Page, Reason
from crawlerproj.store.codec import Packer, damage_to, from_json, to_fate
from crawlerproj.store.database import Database
from crawlerproj.store.earlier import EarlierRecords
from crawlerproj.store.tasks import TaskList

_ENTRIES = """
    SELECT u.id, u.url, u.outcome, u.reason, u.detail, u.status, u.depth, p.url, u.laps
    FROM urls u LEFT JOIN urls p ON p.id = u.parent
"""
_ROWS_AT_ONCE, _RECORDS_AT_ONCE = 5000, 64

PROBES = "probes"  # The topic of the notes on made-up URLs that were requested.
SITEMAPS = "sitemaps"
FOLLOWUP_REQUESTS = "follow-up requests"  # Its one note counts those for files and link checks.


class StoredBody(NamedTuple):
    body: Body
    is_snapshot: bool  # The browser's.
    extraction: str  # The cache key of `parsed`.
    parsed: bytes  # A saved `ParsedPage`, or empty.


class RunView:
    def __init__(self, database: Database, run: int) -> None:
        self._db, self.run = database, run
        self._unpack = Packer().unpack

    def entries(self) -> Iterator[Entry]:
        """Every URL, in the order in which they were first seen."""
        return map(_entry, self._by_id(f"{_ENTRIES} WHERE +u.run = ?", "u.id"))

    def find(self, key: str) -> Entry | None:
        row = self._db.row(f"{_ENTRIES} WHERE u.run = ? AND u.key = ?", self.run, self._db.fit(key))
        return _entry(row) if row else None

    def parent_of(self, entry: Entry) -> Entry | None:
        sql = f"{_ENTRIES} WHERE u.id = (SELECT parent FROM urls WHERE id = ?)"
        row = self._db.row(sql, entry.id)
        return _entry(row) if row else None

    def fates(self) -> tuple[Counter[Fate], dict[Fate, Entry]]:
        """How many URLs met each fate, and the first.

        Details of a single URL are left blank, and that of a view is cut to its kind.
        """
        rows = self._db.rows(
            """SELECT outcome, reason, CASE WHEN reason = 'view' THEN substr(detail, 1, 4)
                                            WHEN outcome = 'skipped' THEN detail ELSE '' END,
                      status, count(*), min(id) FROM urls WHERE +run = ? GROUP BY 1, 2, 3, 4""",
            self.run,
        )
        counts: Counter[Fate] = Counter()
        firsts = {}
        for *columns, count, first in list(rows):
            fate, entry = (
                to_fate(*columns),
                _entry(self._db.row(f"{_ENTRIES} WHERE u.id = ?", first)),
            )
            if fate.reason is Reason.VIEW:
                fate = fate._replace(detail=entry.fate.detail.partition(":")[0])
            counts[fate], firsts[fate] = count, entry
        return counts, firsts

    def requests(self) -> int:
        (fetches,) = self._db.row("SELECT sum(fetches) FROM urls WHERE +run = ?", self.run)
        sitemaps: int = sum(note["requests"] for note in self.notes(SITEMAPS).values())
        followups: int = self.note(FOLLOWUP_REQUESTS, "count") or 0
        return int(fetches or 0) + self.probes() + sitemaps + followups

    def probes(self) -> int:
        return len(self.notes(PROBES))

    def fetched_keys(self) -> Iterator[str]:
        rows = self._by_id("SELECT id, key FROM urls WHERE +run = ? AND fetches > 0")
        return (key for _, key in rows)

    def seed_urls(self, *, redirected_to: bool = True) -> Iterator[str]:
        """The seeds and, unless told otherwise, where they redirect."""
        sql = "SELECT id, url FROM urls WHERE +run = ? AND depth = 0"
        return (url for _, url in self._by_id(sql + " AND parent IS NULL" * (not redirected_to)))

    def sitemap_urls(self) -> Iterator[str]:
        """The URLs that sitemaps gave, which are no seeds and yet have no parent."""
        sql = "SELECT id, url FROM urls WHERE +run = ? AND depth = 1 AND parent IS NULL"
        return (url for _, url in self._by_id(sql))

    def answered_url(self, host: str) -> str | None:
        sql = "SELECT url FROM urls WHERE +run = ? AND host = ? AND status IS NOT NULL LIMIT 1"
        row = self._db.row(sql, self.run, host)
        return row[0] if row else None

    def answered_urls(self, most: int) -> list[str]:
        """A URL that was answered, for each of some hosts."""
        sql = (
            "SELECT min(url) FROM urls WHERE +run = ? AND status IS NOT NULL GROUP BY host LIMIT ?"
        )
        return [url for (url,) in self._db.rows(sql, self.run, most)]

    def collected_url(self, host: str) -> str | None:
        """One of a host's collected pages, found by the index of keys."""
        sql = """SELECT url FROM urls WHERE run = ? AND key >= ? AND key < ?
                 AND outcome = 'collected' LIMIT 1"""
        for scheme in ("https", "http"):
            if row := self._db.row(sql, self.run, f"{scheme}://{host}/", f"{scheme}://{host}0"):
                return str(row[0])
        return None

    def page_count(self) -> int:
        return int(self._db.row("SELECT count(*) FROM pages WHERE run = ?", self.run)[0])

    def page_urls(self) -> Iterator[tuple[int, str]]:
        """Each page's id and URL, in natural order of URL."""
        return self._in_order("")

    def page_url(self, page: int) -> str:
        return str(self._stored("SELECT url FROM pages WHERE id = ?", page)[0])

    def page_fingerprints(self) -> Iterator[tuple[int, bytes]]:
        """Each page's id, and the fingerprint of its content, which may be empty."""
        rows = self._by_id("SELECT id, fingerprint FROM pages WHERE +run = ?")
        return ((page, bytes(fingerprint or b"")) for page, fingerprint in rows)

    def changes(self) -> Counter[str]:
        sql = "SELECT change, count(*) FROM pages WHERE +run = ? GROUP BY 1"
        return Counter(dict(self._db.rows(sql, self.run)))

    def pages_by_change(self, change: str) -> Iterator[tuple[int, str]]:
        return self._in_order("AND change = ?4", change)

    @cached_property
    def earlier(self) -> EarlierRecords:
        return EarlierRecords(self._db, self.run)

    def record(self, page: int) -> Page:
        """Returns a page's record. Raises `DamagedRecord`, as `record_json` and `body` do."""
        with self._reading(page):
            record: Page = from_json(self.record_json(page))
        return record

    def record_json(self, page: int) -> bytes:
        with self._reading(page):
            return self._unpack(self._stored("SELECT record FROM pages WHERE id = ?", page)[0])

    def damaged_pages(self, *, bodies: bool = False) -> dict[int, str]:
        """Reads each record, and with `bodies` each body. Returns damaged pages' URLs by id."""
        damaged = {}
        for page, url in self.page_urls():
            try:
                self.record(page)
                if bodies:
                    self.body(page)
            except DamagedRecord:
                damaged[page] = url
        return damaged

    def notes(self, topic: str) -> dict[str, Any]:
        rows = self._db.rows(
            "SELECT name, value FROM notes WHERE run = ? AND topic = ?", self.run, topic
        )
        parts = ((name, *data.partition(b"\n")) for name, data in rows)
        return {whole.decode() or name: from_json(value) for name, value, _, whole in parts}

    def note(self, topic: str, name: str) -> Any:
        """One note's value, or None. For names that are short enough for an index."""
        sql = "SELECT value FROM notes WHERE run = ? AND topic = ? AND name = ?"
        row = self._db.row(sql, self.run, topic, name)
        return from_json(row[0]) if row else None

    def tasks(self, topic: str) -> TaskList:
        return TaskList(self._db, self.run, topic)

    def answered_entries(self) -> Iterator[tuple[Entry, str | None]]:
        """The URLs that may have a body, each with its `Content-Type` if that is stored."""
        sql = """SELECT u.id, u.url, u.outcome, u.reason, u.detail, u.status, u.depth,
                        b.content_type FROM urls u
                 LEFT JOIN answers a ON a.key = u.key LEFT JOIN bodies b ON b.id = a.body
                 WHERE +u.run = ? AND u.outcome != 'redirected'
                 AND (u.status IN (200, 203, 304) OR u.reason IN ('too_large', 'timeout')
                      OR u.outcome = 'collected')"""
        return ((_entry((*row, None)), kind) for *row, kind in self._by_id(sql, "u.id"))

    def original(self, page: int) -> Page:
        """A page's record as it was before any pipeline changed it."""
        sql = "SELECT coalesce(original, record) FROM pages WHERE id = ?"
        with self._reading(page):
            record: Page = from_json(self._unpack(self._stored(sql, page)[0]))
        return record

    def traversed_bodies(self) -> Iterator[tuple[str, int]]:
        """The URL of each page that was fetched for its links alone, and the id of its body."""
        sql = """SELECT u.id, u.url, a.body FROM urls u JOIN answers a ON a.key = u.key
                 WHERE +u.run = ? AND u.outcome = 'traversed' AND a.body IS NOT NULL"""
        return ((url, body) for _, url, body in self._by_id(sql, "u.id"))

    def stored_body(self, body: int) -> StoredBody:
        data, content_type, is_snapshot, extraction, parsed = self._stored(
            """SELECT data, content_type, slots IS NOT NULL, recipe, reading FROM bodies
               WHERE id = ?""",
            body,
        )
        whole = Body(self._unpack(data), content_type)
        return StoredBody(whole, bool(is_snapshot), extraction, parsed and self._unpack(parsed))

    def entries_that(self, *outcomes: Outcome) -> Iterator[Entry]:
        """The URLs with one of these outcomes, in the order in which they were first seen."""
        listed = ", ".join(f"'{outcome.value}'" for outcome in outcomes)
        sql = f"{_ENTRIES} WHERE +u.run = ? AND u.outcome IN ({listed})"
        return map(_entry, self._by_id(sql, "u.id"))

    def originals(self) -> Iterator[Page]:
        """The records as they were before any pipeline changed them."""
        return (record for _, record in self.numbered_originals())

    def numbered_originals(self) -> Iterator[tuple[int, Page]]:
        """Each page's id, with its record as `originals` gives it."""
        sql = "SELECT id, coalesce(original, record) FROM pages WHERE +run = ?"
        rows = self._by_id(sql, count=_RECORDS_AT_ONCE)
        return ((page, from_json(self._unpack(record))) for page, record in rows)

    def body(self, page: int) -> Body:
        sql = "SELECT data, content_type FROM pages p JOIN bodies b ON b.id = p.body WHERE p.id = ?"
        with self._reading(page):
            data, content_type = self._stored(sql, page)
            return Body(self._unpack(data), content_type)

    def _stored(self, sql: str, page: int) -> Any:
        if row := self._db.row(sql, page):
            return row
        raise DamagedRecord

    @contextlib.contextmanager
    def _reading(self, page: int) -> Iterator[None]:
        """Names the page in the error, if what is read of it is damaged."""
        try:
            yield
        except (DamagedRecord, DamagedLedger):
            row = self._db.row("SELECT url FROM urls WHERE id = ?", page)
            raise damage_to([row[0] if row else f"page {page}"]) from None

    def _by_id(self, sql: str, column: str = "id", count: int = _ROWS_AT_ONCE) -> Iterator[Any]:
        """Yields a query's rows in batches.

        An open cursor would hold up SQLite's log, and not survive a restart.

        A `+run` in the query keeps the database on the table's own order, which needs no sorting.
        """
        last, sql = 0, f"{sql} AND {column} > ? ORDER BY {column} LIMIT {count}"
        while rows := list(self._db.rows(sql, self.run, last)):
            last = rows[-1][0]
            yield from rows

    def _in_order(self, condition: str, *values: object) -> Iterator[tuple[int, str]]:
        sql = f"""SELECT id, sort_key, url FROM pages WHERE run = ?1 AND sort_key >= ?2
                  AND (sort_key > ?2 OR url > ?3) {condition}
                  ORDER BY sort_key, url LIMIT {_ROWS_AT_ONCE}"""
        last = ("", "")
        while rows := list(self._db.rows(sql, self.run, *last, *values)):
            last = rows[-1][1:]
            yield from ((page, url) for page, _, url in rows)


def _entry(row: Any) -> Entry:
    entry, url, outcome, reason, detail, status, *rest = row
    return Entry(entry, url, to_fate(outcome, reason, detail, status), *rest)
