"""Lists a site's recently confirmed pages, with their categories and ad slots."""

import asyncio
import time
from datetime import UTC, datetime
from typing import Any

from crawlerproj.records import Page
from crawlerproj.service.records import Job, Site
from crawlerproj.service.results.reader import results_in
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import PageWindow, Store

FRESH_FOR = 48 * 3600


async def confirmed_pages(
    store: Store, settings: Settings, site: Site, window: PageWindow
) -> tuple[list[dict[str, Any]], int]:
    """Returns one window of the pages that a crawl confirmed within 48 hours, and their total."""
    since = time.time() - FRESH_FOR
    jobs = store.jobs.successful_since(site.id, since)
    stamp = datetime.fromtimestamp(since, UTC).isoformat(timespec="seconds")
    return await asyncio.to_thread(_read, jobs, settings, stamp, window) if jobs else ([], 0)


def _read(
    jobs: list[Job], settings: Settings, since: str, window: PageWindow
) -> tuple[list[dict[str, Any]], int]:
    # The newest ledger knows when each page last answered, even if its own run didn't reach it.
    with results_in(settings.folder_of(jobs[0].id), jobs[0]) as newest:
        if newest is None:
            return [], 0
        total, urls = newest.settled.confirmed(since, window.skip, window.per_page)
    records: dict[str, Page] = {}
    for job in jobs:
        if len(records) == len(urls):
            break
        with results_in(settings.folder_of(job.id), job) as results:
            for url in set(urls) - records.keys():
                if results and (page := results.settled.page_at(url)):
                    records[url] = results.view.record(page)
    return [_entry(records[url]) for url in urls if url in records], total


def _entry(record: Page) -> dict[str, Any]:
    return {
        "url": record["url"],
        "title": record["title"],
        "categories": record.get("categories") or [],
        "slots": record.get("slots") or [],
        "confirmed_at": record["fetched_at"].removesuffix("+00:00") + ".000Z",
    }
