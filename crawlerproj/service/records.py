"""The records that the service stores. Times are seconds since 1970."""

import json
import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any


class Scope(StrEnum):
    RUN = "scrapers:run"
    READ = "scrapers:read"
    STOP = "scrapers:stop"
    SITES = "sites:manage"
    WEBHOOKS = "webhooks:manage"
    KEYS = "keys:manage"


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    STOPPING = "stopping"
    STOPPED = "stopped"
    FINISHED = "finished"
    FAILED = "failed"


class Product(StrEnum):
    CRAWLER = "website_crawler"
    BATCH = "batch_scraper"


class Event(StrEnum):
    STARTED = "scraper.job.started"
    FINISHED = "scraper.job.finished"
    FAILED = "scraper.job.failed"
    STOPPED = "scraper.job.stopped"


TEST_EVENT = "webhook.test"  # Sent on request only, so nothing subscribes to it.


class Health(StrEnum):
    UNTRIED = "untried"
    WORKING = "working"
    FAILING = "failing"


def new_id() -> str:
    return str(uuid.uuid4())


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


@dataclass(kw_only=True)
class Record:
    id: str = field(default_factory=new_id)
    workspace: str
    created_at: float = field(default_factory=time.time)


@dataclass(kw_only=True)
class Key(Record):
    name: str
    hash: str = field(repr=False)
    prefix: str  # The start of the secret, to tell keys apart.
    scopes: list[str]
    revoked_at: float | None = None


@dataclass(kw_only=True)
class Job(Record):
    """A crawl or batch that a client asked for.

    The outcomes of its URLs are in its ledger. `counters` holds their totals once it has ended.
    """

    product: str
    input: dict[str, Any]  # The request, less its secrets.
    correlation_id: str = field(default_factory=new_id)
    site: str | None = None
    status: str = Status.QUEUED
    run: int = 1  # The run's number in the ledger, which a site's job copies from the last one.
    crashes: int = 0
    started_at: float | None = None
    finished_at: float | None = None
    verdict: str | None = None
    error: str | None = None
    counters: dict[str, int] | None = None
    files: list[str] = field(default_factory=list)  # Keys of `FILE_TYPES`.
    expired: bool = False
    firecrawl: dict[str, Any] | None = None  # The document options, for a job of Firecrawl's API.

    @property
    def has_ended(self) -> bool:
        return self.finished_at is not None

    @property
    def outputs(self) -> list[str]:
        return list(self.input["outputFormat"])


@dataclass(kw_only=True)
class Site(Record):
    name: str
    request: dict[str, Any] = field(repr=False)  # With its secrets.
    cron: str | None = None
    timezone: str = "UTC"
    enabled: bool = True
    next_run_at: float | None = None
    error: str | None = None  # Why its last scheduled crawl could not be queued.


@dataclass(kw_only=True)
class Webhook(Record):
    url: str
    secret: str = field(repr=False)
    events: list[str]
    enabled: bool = True


@dataclass(kw_only=True)
class Delivery(Record):
    webhook: str
    event: str
    payload: str
    attempts: int = 0
    next_attempt_at: float | None  # None once it is delivered or given up.
    delivered_at: float | None = None
    last_result: str | None = None

    @property
    def job(self) -> str | None:
        """The id of the job that the event is about."""
        return None if self.event == TEST_EVENT else str(json.loads(self.payload)["data"]["id"])
