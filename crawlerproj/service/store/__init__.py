"""The service's own database: keys, jobs, sites and webhooks. No URL's fate is in it."""

import secrets
from pathlib import Path

from crawlerproj.errors import UsageError
from crawlerproj.service.store.database import Database, Window
from crawlerproj.service.store.jobs import Jobs, Sites
from crawlerproj.service.store.keys import Keys
from crawlerproj.service.store.webhooks import Deliveries, Webhooks

__all__ = ["DATABASE", "Store", "Window"]

DATABASE = "service.db"


class Store:
    def __init__(self, data: Path) -> None:
        try:
            data.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"--data: can't use {data} as a folder: {error.strerror}.") from None
        database = Database(data / DATABASE)
        self.transaction, self.close = database.transaction, database.close
        self.keys, self.jobs, self.sites = Keys(database), Jobs(database), Sites(database)
        self.webhooks, self.deliveries = Webhooks(database), Deliveries(database)
        database.run("INSERT OR IGNORE INTO secrets VALUES ('signing', ?)", secrets.token_bytes())
        self.signing_secret: bytes = database.run("SELECT value FROM secrets")[0][0]
