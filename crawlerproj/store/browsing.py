"""A run's pages and URLs, a screenful at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from crawlerproj.records import Entry, Outcome, Reason
from crawlerproj.store.codec import to_fate
from crawlerproj.store.database import Database


class Group(NamedTuple):
    """The URLs that met one outcome for one reason."""

    outcome: Outcome
    reason: Reason | None
    size: int
    cause: str = ""  # For `budget`: what ended the run, if no budget did.


class Browsing:
    def __init__(self, database: Database, run: int) -> None:
        self._db, self._run = database, run

    def page_ids(self, skip: int = 0, most: int = -1) -> Iterator[int]:
        """Yields a range of the pages' ids, in natural order of URL."""
        sql = "SELECT id FROM pages WHERE run = ? ORDER BY sort_key, url LIMIT ? OFFSET ?"
        return (page for (page,) in self._db.rows(sql, self._run, most, skip))

    def uncollected(self) -> list[Group]:
        """Groups the URLs that were not collected by outcome and reason, the largest first."""
        rows = self._db.rows(
            """SELECT outcome, reason, count(*),
                      min(CASE WHEN reason = 'budget' THEN coalesce(detail, '') ELSE '' END)
               FROM urls WHERE +run = ? AND outcome != 'collected'
               GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2""",
            self._run,
        )
        return [
            Group(Outcome(how), Reason(why) if why else None, *rest) for how, why, *rest in rows
        ]

    def members(self, group: Group, skip: int, most: int) -> list[Entry]:
        """Lists a range of a group's URLs, in the order in which they were first seen."""
        rows = self._db.rows(
            """SELECT u.id, u.url, u.detail, u.status, u.depth, p.url
               FROM urls u LEFT JOIN urls p ON p.id = u.parent
               WHERE +u.run = ? AND u.outcome = ? AND u.reason IS ?
               ORDER BY u.id LIMIT ? OFFSET ?""",
            *(self._run, group.outcome, group.reason, most, skip),
        )
        return [
            Entry(entry, url, to_fate(group.outcome, group.reason, detail, status), depth, parent)
            for entry, url, detail, status, depth, parent in rows
        ]
