"""The records that a run's changed pages had in the run before, which is itself forgotten."""

from crawlerproj.records import Page
from crawlerproj.store.codec import Packer, from_json
from crawlerproj.store.database import Database

_TOPIC = "earlier"  # Of notes named by a page's id, whose values are packed as records are.


class EarlierRecords:
    def __init__(self, database: Database, run: int) -> None:
        self._db, self._run = database, run
        self._unpack = Packer().unpack

    def keep(self, before: int) -> None:
        """Copies them from the run `before`, without unpacking any."""
        self._db.write(
            f"""INSERT INTO notes
                SELECT p.run, '{_TOPIC}', CAST(p.id AS TEXT), coalesce(was.original, was.record)
                FROM pages p JOIN pages was ON was.sort_key = p.sort_key AND was.url = p.url
                WHERE p.run = ? AND was.run = ? AND p.change = 'changed' ON CONFLICT DO NOTHING""",
            *(self._run, before),
        )

    def pair(self, page: int) -> tuple[Page, Page] | None:
        """A page's record before and now, as no pipeline has changed them. None if not kept."""
        row = self._db.row(
            f"""SELECT n.value, coalesce(p.original, p.record) FROM notes n, pages p
                WHERE n.run = ? AND n.topic = '{_TOPIC}' AND n.name = ? AND p.id = ?""",
            *(self._run, str(page), page),
        )
        return (from_json(self._unpack(row[0])), from_json(self._unpack(row[1]))) if row else None
