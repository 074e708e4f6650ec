"""Trap control's columns as one of several workers uses them, in few round trips."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from crawlerproj.records import Hold, Lease
from crawlerproj.store.branches import Branches, Productive, Released
from crawlerproj.store.postgres.database import PostgresDatabase

# Matches row ?1 while worker ?2 has its lease.
MINE = "id = ?1 AND outcome = 'queued' AND hold = 1 AND worker = ?2"


class _Judged(NamedTuple):
    entry: int
    account: int
    standing: int
    write: Callable[[], object]


class SharedBranches(Branches):
    """Judges a page, marks it productive and looks for its parked children in one statement."""

    _db: PostgresDatabase

    def __init__(self, database: PostgresDatabase, run: int, worker: int) -> None:
        super().__init__(database, run)
        self._worker = worker
        self._judged: _Judged | None = None
        self._none_parked: set[int] = set()  # Just marked productive, with no child to release.

    async def judge(self, entry: int, account: int, standing: int) -> None:
        """Postpones the write, which `mark_productive` can then make along with its own."""
        sql = "WITH judged AS (UPDATE urls SET account = ?, standing = ? WHERE id = ?) SELECT"
        write = functools.partial(self._db.write_alone, sql, account, standing, entry)
        self._judged = _Judged(entry, account, standing, write)
        self._db.postpone(write)

    async def mark_productive(self, entry: int | None) -> list[Productive]:
        judged, account, standing = self._judged, None, None
        if judged and judged.entry == entry and self._db.withdraw(judged.write):
            account, standing = judged.account, judged.standing
        # If `park` is called meanwhile it replaces the set, and so discards what is added below.
        none_parked = self._none_parked = set()
        rows = await self._write("SELECT * FROM mark_productive(?, ?, ?)", entry, account, standing)
        none_parked.update(row[0] for row in rows if not row[-1])
        return [Productive._make(row[:-1]) for row in rows]

    async def release_children(self, parent: int) -> list[Released]:
        if parent in self._none_parked:
            self._none_parked.remove(parent)
            return []
        return await super().release_children(parent)

    async def park(self, lease: Lease, account: int) -> None:
        self._none_parked = set()
        update = f"UPDATE urls SET hold = 2, account = ?3, worker = NULL WHERE {MINE}"
        await self._write(f"WITH parked AS ({update}) SELECT", lease.id, self._worker, account)

    async def _write(self, query: str, *values: object) -> list[Any]:
        return await self._db.transact(lambda: self._db.write_alone(query, *values))

    def _release(self, hold: Hold, condition: str, *values: object) -> list[Released]:
        """Releases held URLs.

        A suspect stays with this worker, or another's budgets would park it.
        """
        worker = self._worker if hold is Hold.PARKED else "NULL"
        rows = self._db.write_alone(
            f"""WITH released AS (
                    UPDATE urls SET hold = 0, worker = {worker} WHERE hold = {hold:d}
                    AND id = ANY(ARRAY(SELECT id FROM urls WHERE {condition}))
                    RETURNING id, host, depth, account)
                SELECT * FROM released""",
            *values,
        )
        return [Released(*row) for row in rows]
