"""Each host's politeness over all workers: requests at once, and the time between them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from crawlerproj.store.database import atomic
from crawlerproj.store.postgres.database import PostgresDatabase


class Grant(NamedTuple):
    slots: int  # So many requests may be under way, the one that was asked for included.
    wait: float  # Seconds until the host may be asked again. At 0, this worker may ask now.


class HostSlots:
    """Shares out each host's request slots. Times are the server's, so clocks need not agree."""

    def __init__(self, database: PostgresDatabase, worker: int) -> None:
        self._db, self._worker = database, worker

    @atomic
    def ask(self, host: str, under_way: int, slots: int, gap: float) -> Grant:
        """Asks to send a host one more request.

        Each worker that asks gets an equal share of `slots`.
        """
        [(wait,)] = self._db.locked(
            """INSERT INTO hosts VALUES (?, now())
               ON CONFLICT (host) DO UPDATE SET host = hosts.host
               RETURNING extract(epoch FROM ready_at - clock_timestamp())::float""",
            host,
        )
        others, taken = self._db.row(
            "SELECT count(*), coalesce(sum(count), 0) FROM seats WHERE host = ? AND worker != ?",
            *(host, self._worker),
        )
        allowed = min(math.ceil(slots / (others + 1)), slots - taken)
        granted = wait <= 0 and allowed > under_way
        if gap and granted:
            allowed = under_way + 1
            sql = (
                "UPDATE hosts SET ready_at = clock_timestamp() + ? * interval '1 s' WHERE host = ?"
            )
            self._db.write(sql, float(gap), host)
        self._db.write(
            """INSERT INTO seats VALUES (?, ?, ?)
               ON CONFLICT (host, worker) DO UPDATE SET count = excluded.count""",
            *(host, self._worker, allowed if granted else under_way),
        )
        return Grant(allowed if granted else 0, max(wait, 0.0))

    @atomic
    def give_back(self, under_way: Mapping[str, int], pauses: Mapping[str, float]) -> None:
        """Frees this worker's slots, except those `under_way`.

        `pauses` are the seconds that hosts have asked everyone to wait.
        """
        self._db.write_many(
            """UPDATE hosts
               SET ready_at = greatest(ready_at, clock_timestamp() + ? * interval '1 s')
               WHERE host = ?""",
            [(pauses[host], host) for host in sorted(pauses)],
        )
        self._db.write(
            """WITH own AS (SELECT * FROM unnest(?2::text[], ?3::integer[]) AS own (host, count)),
                    gone AS (DELETE FROM seats WHERE worker = ?1 AND host != ALL(?2::text[]))
               UPDATE seats SET count = own.count FROM own
               WHERE seats.host = own.host AND worker = ?1 AND seats.count != own.count""",
            *(self._worker, list(under_way), list(under_way.values())),
        )
