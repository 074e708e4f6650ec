"""The ledger as one of several workers uses it. A lease names its worker, who alone can end it."""

import functools
from collections.abc import Collection
from enum import Enum, auto
from typing import Any

from crawlerproj.options import Options
from crawlerproj.records import PLACES_A_RANK, Fate, Lease, Reason, skipped
from crawlerproj.store.database import atomic
from crawlerproj.store.ledger import (
    LEASE_COLUMNS,
    KnownRow,
    Ledger,
    NewRow,
    Outdated,
    Source,
    StoredPage,
)
from crawlerproj.store.postgres.branches import MINE, SharedBranches
from crawlerproj.store.postgres.database import PostgresDatabase

COUNTED = "counted"  # The counter of what counts towards `limit`. `claim_page` names it too.


class Claim(Enum):
    GRANTED = auto()
    LOST = auto()  # The lease is no longer this worker's.
    WAIT = auto()  # The last places under `limit` are claimed, but may come free.
    FULL = auto()


class SharedLedger(Ledger):
    _db: PostgresDatabase

    def __init__(self, database: PostgresDatabase, run: int, worker: int, options: Options) -> None:
        super().__init__(database, run)
        self.branches = SharedBranches(database, run, worker)
        self._worker, self._limit = worker, options.limit
        self._counts_all = options.limit_counts == "processed"
        self._exact_depth = bool(options.depth)
        self._maybe_taken: list[int] = []
        # Such a lease stays lost, even if this worker leases the same row again.
        self._lost: set[Lease] = set()

    @atomic
    def claim(self, lease: Lease, fingerprint: bytes | None) -> Claim | str:
        """Reserves a page's content and its place under `limit`, before it enters the pipelines.

        For a duplicate, returns the URL of the page that is kept.
        """
        lock = int.from_bytes((fingerprint or lease.id.to_bytes(8))[:4], signed=True)
        [(answer, kept)] = self._db.write_alone(
            "SELECT * FROM claim_page(?, ?, ?, ?, ?, ?, ?)",
            *(lease.id, self._worker, self._run, fingerprint, lease.url, lock, self._limit),
        )
        if kept is not None:
            return str(kept)
        if Claim[answer] is Claim.LOST:
            self._lost.add(lease)
        return Claim[answer]

    @atomic
    def finish(self, lease: Lease, fate: Fate, page: StoredPage | None = None) -> Fate | None:
        is_plain = not (lease.leads_to or lease in self._lost)
        if is_plain and self._finish_in_one_statement(lease, fate, page):
            return fate
        return self._finish(lease, fate, page)

    @atomic
    def commit(self, seconds: float) -> None:
        sql = "UPDATE runs SET seconds = greatest(seconds, ?) WHERE id = ?"
        self._db.write(sql, seconds, self._run)

    def _finish_in_one_statement(self, lease: Lease, fate: Fate, page: StoredPage | None) -> bool:
        """Ends a lease in one round trip. False if it is lost, or `limit` is reached."""
        # The row is locked before the counter, as in `_finish`, so that the two cannot deadlock.
        clauses = f"""mine AS (SELECT FROM urls WHERE {MINE} FOR UPDATE),
                      claim AS (DELETE FROM claims WHERE entry = ?1 AND worker = ?2)"""
        needed, values = "mine", [lease.id, self._worker]
        if self._limit is not None and self._counts(fate, page):
            clauses += f""", counted AS (
                UPDATE counters SET value = value + 1
                WHERE name = '{COUNTED}' AND value < ?3 AND EXISTS (TABLE mine) RETURNING value)"""
            needed, values = "counted", [*values, self._limit]
        write = functools.partial(super()._finish, lease, fate, page)
        return self._db.write_combined(write, clauses, f"EXISTS (TABLE {needed})", *values)

    def _counts(self, fate: Fate, page: StoredPage | None) -> bool:
        return fate.is_processed if self._counts_all else page is not None

    def _finish(self, lease: Lease, fate: Fate, page: StoredPage | None) -> Fate | None:
        if lease in self._lost:
            self._lost.remove(lease)
            return None
        # The row stays locked, so nobody takes the lease over between this and the commit.
        if not self._db.locked(
            f"""WITH claim AS (DELETE FROM claims WHERE entry = ?1 AND worker = ?2)
                SELECT FROM urls WHERE {MINE} FOR UPDATE""",
            *(lease.id, self._worker),
        ):
            return None
        # Whoever ends that row looks for those that lead to it, and must not miss this one.
        sql = "SELECT FROM urls WHERE id = ? AND outcome = 'queued' FOR SHARE"
        if lease.leads_to and not self._db.locked(sql, lease.leads_to):
            raise Outdated
        if self._limit is not None and self._counts(fate, page):
            if self._room() <= 0:
                fate, page, lease.answer = skipped(Reason.LIMIT), None, None
            else:
                self._db.write("UPDATE counters SET value = value + 1 WHERE name = ?", COUNTED)
        return super()._finish(lease, fate, page)

    def _room(self) -> int:
        """How many more pages `limit` allows.

        Nobody else can take any until this transaction ends.
        """
        assert self._limit is not None
        sql = "SELECT value FROM counters WHERE name = ? FOR UPDATE"
        return self._limit - int(self._db.locked(sql, COUNTED)[0][0])

    def _known(self, keys: list[str]) -> Any:
        return self._db.rows(
            """SELECT key, id, outcome, reason, depth, hold, suspicion IS NOT NULL FROM urls
               WHERE key = ANY(?::text[]) AND +run = ?""",
            *(keys, self._run),
        )

    def _insert(self, rows: list[NewRow], source: Source) -> Collection[str]:
        # A redirect stays with the worker that has the cookies of the way to it.
        worker = self._worker if source.hops else None
        columns = [
            [None if value is None else str(value).replace("\0", "\ufffd") for value in column]
            for column in zip(*rows, strict=True)
        ]
        # Places follow the page's order. Rows go in by key, so that two workers can't deadlock.
        inserted = self._db.write_alone(
            f"""WITH new AS MATERIALIZED (
                   SELECT nextval('places') AS place, * FROM unnest(
                       {", ".join(["?::text[]"] * len(NewRow._fields))}
                   ) AS given ({", ".join(NewRow._fields)})), inserted AS (
               INSERT INTO urls (id, place, key, url, host, outcome, reason, detail, hold, account,
                                 suspicion, run, worker, depth, parent, requested_url, hops, laps)
               SELECT place, place + rank::bigint * {PLACES_A_RANK}, key, url, host, outcome,
                      reason, detail, hold::integer, account::bigint, suspicion,
                      ?, ?::bigint, ?, ?::bigint, ?, ?, ?
               FROM new ORDER BY key COLLATE "C" ON CONFLICT DO NOTHING RETURNING key)
               SELECT key FROM inserted""",
            *(*columns, self._run, worker, *source),
        )
        return {row.key for row in rows}.difference(key for (key,) in inserted)

    def _take(self, host: str, count: int) -> list[Any]:
        if self._db.attempts > 1:  # Any attempt before may have been committed unheard.
            self._db.write(
                """UPDATE urls SET hold = 0, worker = NULL
                   WHERE id = ANY(?::bigint[]) AND outcome = 'queued' AND worker = ?""",
                *(self._maybe_taken, self._worker),
            )
        else:
            self._maybe_taken = []
        # Under `depth`, a page that another worker holds may be the shorter way to a deeper one.
        barrier = """AND depth <= ALL (SELECT depth FROM urls WHERE outcome = 'queued'
                                       AND worker IS NOT NULL AND worker != ?1 AND host = ?3)"""
        rows = self._db.locked(
            f"""WITH u AS (
                    UPDATE urls SET hold = 1, worker = ?1 WHERE id = ANY(ARRAY(
                        SELECT id FROM urls
                        WHERE run = ?2 AND host = ?3 AND outcome = 'queued' AND hold = 0
                          AND (worker IS NULL OR worker = ?1) {barrier * self._exact_depth}
                        ORDER BY depth, place LIMIT ?4 FOR UPDATE SKIP LOCKED))
                    RETURNING *)
                SELECT {LEASE_COLUMNS} FROM u LEFT JOIN urls p ON p.id = u.parent
                ORDER BY u.depth, u.place""",
            *(self._worker, self._run, host, count),
        )
        self._maybe_taken += (row[0] for row in rows)
        return rows

    def _make_wait(self, entry: int) -> None:
        super()._make_wait(entry)
        self._db.write("UPDATE urls SET worker = NULL WHERE id = ?", entry)

    def _next_place(self) -> int:
        return int(self._db.row("SELECT nextval('places')")[0])

    def _requeue(self, entry: int, laps: int) -> None:
        super()._requeue(entry, laps)
        sql = "UPDATE urls SET worker = ? WHERE id = ? AND outcome = 'queued' AND hold = 0"
        self._db.write(sql, self._worker, entry)

    def _may_change(self, row: KnownRow) -> bool:
        """Whether a row is as it was read, and no other worker is at work on it."""
        changed = self._db.write(
            """UPDATE urls SET worker = CASE WHEN outcome = 'queued' THEN worker END
               WHERE id = ? AND outcome = ? AND depth = ? AND hold = ?
               AND (hold != 1 OR worker = ?)""",
            *(row.id, row.outcome, row.depth, row.hold, self._worker),
        )
        return changed > 0
