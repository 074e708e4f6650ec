"""The service's database of keys, jobs, sites and webhooks. URLs are in each job's ledger."""

import secrets
from pathlib import Path

from crawlerproj.errors import UsageError
from crawlerproj.service.store.database import Database, PageWindow
from crawlerproj.service.store.jobs import JobTable, SiteTable
from crawlerproj.service.store.keys import KeyTable
from crawlerproj.service.store.webhooks import DeliveryTable, WebhookTable

__all__ = ["DATABASE", "PageWindow", "Store"]

DATABASE = "service.db"


class Store:
    """Opens `service.db` in the data folder, and exposes its tables."""

    def __init__(self, data: Path) -> None:
        try:
            data.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"--data: can't use {data} as a folder: {error.strerror}.") from None
        database = Database(data / DATABASE)
        self.transaction, self.close = database.transaction, database.close
        self.keys, self.jobs, self.sites = (
            KeyTable(database),
            JobTable(database),
            SiteTable(database),
        )
        self.webhooks, self.deliveries = WebhookTable(database), DeliveryTable(database)
        database.run("INSERT OR IGNORE INTO secrets VALUES ('signing', ?)", secrets.token_bytes())
        self.signing_secret: bytes = database.run("SELECT value FROM secrets")[0][0]
