"""The operator's settings for the service, and its fixed limits."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_BODY_BYTES = 10 * 2**20
MAX_BATCH_URLS = 50_000
MAX_PAGES = 10_000


@dataclass(frozen=True)
class Proxy:
    type: str
    country: str
    url: str = field(repr=False)


@dataclass(frozen=True)
class Settings:
    data: Path
    allow_private: bool = False
    max_running: int = 8
    max_unfinished: int = 32  # For each workspace.
    max_pages: int = MAX_PAGES
    retention_hours: float = 7 * 24
    proxies: tuple[Proxy, ...] = ()
    options: dict[str, Any] = field(default_factory=dict, repr=False)  # For every crawl.

    def folder_of(self, job: str) -> Path:
        return self.data / "jobs" / job
