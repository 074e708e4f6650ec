"""Queues again the pages of an unfinished run that the ledger no longer holds whole."""

from crawlerproj.store.database import Database
from crawlerproj.store.view import RunView


def requeue_damaged(database: Database, run: int, *, bodies: bool) -> list[str]:
    """Queues each page whose record, or with `bodies` whose body, is damaged. Returns the URLs."""
    damaged = RunView(database, run).damaged_pages(bodies=bodies)
    ids = [(page,) for page in damaged]
    database.write_many("DELETE FROM pages WHERE id = ?", ids)
    database.write_many(
        "UPDATE urls SET outcome = 'queued', status = NULL, hold = 0, ended = NULL WHERE id = ?",
        ids,
    )
    return list(damaged.values())
