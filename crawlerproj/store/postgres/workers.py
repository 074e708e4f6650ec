"""Who works on a crawl, and taking over from those who have gone."""

from typing import NamedTuple

from crawlerproj.store.database import atomic
from crawlerproj.store.postgres.database import PostgresDatabase

SILENCE = 15  # Seconds, after which a worker counts as dead.
_SILENCE_UNCONNECTED = 2
_HOSTS_AT_ONCE = 512
_GONE = "worker NOT IN (SELECT id FROM workers)"


class Beat(NamedTuple):
    leads: bool  # It is the oldest worker.
    kept: set[int] | None  # If it had been given up for dead, the leases that it still has.


class Census(NamedTuple):
    hosts: list[str]  # Those with URLs that this worker may lease.
    busy: bool  # Some URL is leased, or could be.


class Workers:
    """The register of a crawl's live workers.

    To take a live worker for dead is harmless: what it then writes for its leases is refused.
    """

    def __init__(self, database: PostgresDatabase) -> None:
        self._db = database
        self.own = 0
        self._term = ""
        self._after_host = ""

    def any_left(self) -> bool:
        """Whether any worker is alive. If none is, one that wakes later can write nothing."""

        def count() -> bool:
            [(is_open,)] = self._db.locked("SELECT open FROM term FOR UPDATE")
            self._evict_dead()
            if is_open and self._db.row("SELECT 1 FROM workers LIMIT 1"):
                return True
            self._db.write("UPDATE term SET open = false")
            return False

        return self._db.atomically(count)

    def join(self) -> None:
        self._db.write("UPDATE term SET id = gen_random_uuid(), open = true WHERE NOT open")
        self.own, term = self._db.row("SELECT nextval('worker_ids'), id FROM term")
        self._term = f"SELECT 1 FROM term WHERE id = '{term}'"
        self._db.fence = f"{self._term} AND open"
        self._enlist()

    @atomic
    def beat(self, run: int, seconds: float) -> Beat:
        sql = "UPDATE workers SET seen = now(), backend = pg_backend_pid() WHERE id = ?"
        kept = None
        if not self._db.write(sql, self.own):
            self._enlist()
            held = "SELECT id FROM urls WHERE outcome = 'queued' AND worker = ?"
            kept = {entry for (entry,) in self._db.rows(held, self.own)}
        self._evict_dead()
        leads: bool = self._db.row("SELECT min(id) FROM workers")[0] == self.own
        if leads:
            self._db.write("UPDATE runs SET seconds = ? WHERE id = ?", seconds, run)
        return Beat(leads, kept)

    @atomic
    def hosts_with_work(self, run: int) -> list[str]:
        return self._hosts_with_work(run)

    @atomic
    def census(self, run: int) -> Census:
        """Finds the hosts with work, and whether any URL is still queued or leased.

        Links are written before their page's lease ends, so one snapshot can tell the end.
        """
        self._free_orphans()  # First, because under `depth` one would hold up all deeper URLs.
        if hosts := self._hosts_with_work(run):
            return Census(hosts, True)
        (busy,) = self._db.row(
            """SELECT EXISTS (SELECT FROM urls WHERE run = ? AND outcome = 'queued' AND hold = 0)
                   OR EXISTS (SELECT FROM urls WHERE outcome = 'queued' AND worker IS NOT NULL)""",
            run,
        )
        return Census([], busy)

    def leave(self) -> bool:
        """Takes this worker off the register.

        False if another term has begun, in which `own` may be someone else's number.
        """
        self._db.fence = ""
        self._db.write(f"DELETE FROM workers WHERE id = ? AND EXISTS ({self._term})", self.own)
        self._free_orphans()
        return bool(self._db.row(self._term))

    def _enlist(self) -> None:
        self._db.write(
            f"""INSERT INTO workers SELECT ?, pg_backend_pid(), now()
                WHERE EXISTS ({self._term} AND open FOR SHARE) ON CONFLICT DO NOTHING""",
            self.own,
        )

    def _evict_dead(self) -> None:
        # The time that the server was down is nobody's silence.
        self._db.write(
            f"""DELETE FROM workers WHERE id != ? AND (
                    greatest(seen, pg_postmaster_start_time()) < now() - interval '{SILENCE} s'
                    OR (seen BETWEEN pg_postmaster_start_time()
                                 AND now() - interval '{_SILENCE_UNCONNECTED} s'
                        AND backend NOT IN (SELECT pid FROM pg_stat_activity)))""",
            self.own,
        )
        self._free_orphans()  # Always: one that was evicted may have woken, and died again.

    def _free_orphans(self) -> None:
        self._db.write(
            f"""UPDATE urls SET hold = 0, worker = NULL WHERE id = ANY(ARRAY(
                    SELECT id FROM urls WHERE outcome = 'queued' AND worker IS NOT NULL AND {_GONE}
                    FOR UPDATE SKIP LOCKED))"""
        )
        self._db.write(f"DELETE FROM claims WHERE {_GONE}")
        self._db.write(f"DELETE FROM seats WHERE {_GONE}")

    def _hosts_with_work(self, run: int) -> list[str]:
        """Lists some hosts that have queued URLs, in rotation.

        It hops along the index, so a long queue costs nothing.
        """
        first_after = """SELECT host FROM urls WHERE run = ?1 AND outcome = 'queued' AND hold = 0
                         AND host > {} AND (worker IS NULL OR worker = ?2) ORDER BY host LIMIT 1"""
        rows = self._db.rows(
            f"""WITH RECURSIVE found (host) AS (
                    ({first_after.format("?3")}) UNION ALL
                    SELECT ({first_after.format("found.host")}) FROM found WHERE host IS NOT NULL)
                SELECT host FROM found WHERE host IS NOT NULL LIMIT {_HOSTS_AT_ONCE}""",
            *(run, self.own, self._after_host),
        )
        hosts = [host for (host,) in rows]
        self._after_host = hosts[-1] if len(hosts) == _HOSTS_AT_ONCE else ""
        return hosts
