"""Numbers that all the workers of a run add to: budgets, and totals."""

from collections.abc import Iterable, Mapping

from crawlerproj.store.database import atomic
from crawlerproj.store.postgres.database import PostgresDatabase

_BLOCK_SHARE = 64


class Counters:
    def __init__(self, database: PostgresDatabase) -> None:
        self._db = database

    def reset(self, values: Mapping[str, int], *, keep_others: bool) -> None:
        if not keep_others:
            self._db.write("DELETE FROM counters")
        self._db.write_many(
            """INSERT INTO counters VALUES (?, ?)
               ON CONFLICT (name) DO UPDATE SET value = excluded.value""",
            values.items(),
        )

    @atomic
    def exchange(self, changes: Mapping[str, int], wanted: Iterable[str]) -> dict[str, int]:
        """Adds `changes` to their counters, and returns the values of the `wanted` ones."""
        if names := sorted(name for name in changes if changes[name]):  # Locked in one order.
            self._db.write(
                """INSERT INTO counters SELECT * FROM unnest(?::text[], ?::bigint[]) ON CONFLICT
                   (name) DO UPDATE SET value = counters.value + excluded.value""",
                *(names, [changes[name] for name in names]),
            )
        sql = "SELECT name, value FROM counters WHERE name = ANY(?::text[])"
        return dict(self._db.rows(sql, list(wanted)))

    @atomic
    def draw(self, name: str, budget: int, most: int) -> int:
        """Takes part of a budget: up to `most` while much is left, and one at a time near its end.

        So little or none is in any worker's hands when it runs out.
        """
        name = self._db.fit(name)
        [(spent,)] = self._db.locked(
            """INSERT INTO counters VALUES (?, 1)
               ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value - 1""",
            name,
        )
        drawn = max(1, min(most, (budget - spent) // _BLOCK_SHARE)) if spent < budget else 0
        if drawn != 1:
            self._db.write("UPDATE counters SET value = ? WHERE name = ?", spent + drawn, name)
        return drawn
