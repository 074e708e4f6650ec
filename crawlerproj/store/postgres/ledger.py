"""The ledger as one of several workers uses it. A lease names its worker, who alone can end it."""

from collections.abc import Collection
from enum import Enum, auto
from typing import Any

from crawlerproj.options import Options
from crawlerproj.records import PLACES_A_RANK, Fate, Hold, Lease, Reason, skipped
from crawlerproj.store.branches import Branches, Released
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
from crawlerproj.store.postgres.database import PostgresDatabase

COUNTED = "counted"  # The counter of what counts towards `limit`.
_MINE = "id = ?1 AND outcome = 'queued' AND hold = 1 AND worker = ?2"


class Claim(Enum):
    GRANTED = auto()
    LOST = auto()  # The lease is no longer this worker's.
    WAIT = auto()  # The last places under `limit` are claimed, but may come free.
    FULL = auto()


class SharedLedger(Ledger):
    _db: PostgresDatabase

    def __init__(self, database: PostgresDatabase, run: int, worker: int, options: Options) -> None:
        super().__init__(database, run)
        self.branches = _SharedBranches(database, run, worker)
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
        # Twins queue at this lock, and the next statement sees what those before them did.
        lock = int.from_bytes((fingerprint or lease.id.to_bytes(8))[:4], signed=True)
        if not self._db.locked(
            f"SELECT pg_advisory_xact_lock(?3::integer, 0) FROM urls WHERE {_MINE}",
            *(lease.id, self._worker, lock),
        ):
            self._lost.add(lease)
            return Claim.LOST
        if twin := self._db.row(
            """SELECT url FROM pages WHERE fingerprint = ?1 AND +run = ?2 UNION ALL
               SELECT url FROM claims WHERE fingerprint = ?1 AND entry != ?3 LIMIT 1""",
            *(fingerprint, self._run, lease.id),
        ):
            return str(twin[0])
        if self._limit is not None:
            room = self._room()
            (claimed,) = self._db.row("SELECT count(*) FROM claims WHERE entry != ?", lease.id)
            if claimed >= room:
                return Claim.WAIT if room > 0 else Claim.FULL
        self._db.write(
            """INSERT INTO claims VALUES (?, ?, ?, ?)
               ON CONFLICT (entry) DO UPDATE SET worker = excluded.worker""",
            *(lease.id, self._worker, fingerprint, lease.url),
        )
        return Claim.GRANTED

    @atomic
    def commit(self, seconds: float) -> None:
        sql = "UPDATE runs SET seconds = greatest(seconds, ?) WHERE id = ?"
        self._db.write(sql, seconds, self._run)

    def _finish(self, lease: Lease, fate: Fate, page: StoredPage | None) -> Fate | None:
        if lease in self._lost:
            self._lost.remove(lease)
            return None
        # The row stays locked, so nobody takes the lease over between this and the commit.
        if not self._db.locked(
            f"""WITH claim AS (DELETE FROM claims WHERE entry = ?1 AND worker = ?2)
                SELECT FROM urls WHERE {_MINE} FOR UPDATE""",
            *(lease.id, self._worker),
        ):
            return None
        # Whoever ends that row looks for those that lead to it, and must not miss this one.
        sql = "SELECT FROM urls WHERE id = ? AND outcome = 'queued' FOR SHARE"
        if lease.leads_to and not self._db.locked(sql, lease.leads_to):
            raise Outdated
        if self._limit is not None and (fate.is_processed if self._counts_all else page):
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
        inserted = self._db.locked(
            f"""WITH new AS MATERIALIZED (
                   SELECT nextval('places') AS place, * FROM unnest(
                       {", ".join(["?::text[]"] * len(NewRow._fields))}
                   ) AS given ({", ".join(NewRow._fields)}))
               INSERT INTO urls (id, place, key, url, host, outcome, reason, detail, hold, account,
                                 suspicion, run, worker, depth, parent, requested_url, hops, laps)
               SELECT place, place + rank::bigint * {PLACES_A_RANK}, key, url, host, outcome,
                      reason, detail, hold::integer, account::bigint, suspicion,
                      ?, ?::bigint, ?, ?::bigint, ?, ?, ?
               FROM new ORDER BY key COLLATE "C" ON CONFLICT DO NOTHING RETURNING key""",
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


class _SharedBranches(Branches):
    _db: PostgresDatabase

    def __init__(self, database: PostgresDatabase, run: int, worker: int) -> None:
        super().__init__(database, run)
        self._worker = worker

    @atomic
    def park(self, lease: Lease, account: int) -> None:
        sql = f"UPDATE urls SET hold = 2, account = ?3, worker = NULL WHERE {_MINE}"
        self._db.write(sql, lease.id, self._worker, account)

    def _release(self, hold: Hold, condition: str, *values: object) -> list[Released]:
        """Releases held URLs.

        A suspect stays with this worker, or another's budgets would park it.
        """
        rows = self._db.rows(
            f"""UPDATE urls SET hold = 0, worker = {self._worker if hold is Hold.PARKED else "NULL"}
                WHERE hold = {hold:d} AND id = ANY(ARRAY(SELECT id FROM urls WHERE {condition}))
                RETURNING id, host, depth, account""",
            *values,
        )
        return [Released(*row) for row in rows]
