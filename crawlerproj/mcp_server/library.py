"""Searches, reads and explains the crawls under the data folder, running or not."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from crawlerproj.api import Page
from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.formats import FORMATS
from crawlerproj.mcp_server.advice import without_flags
from crawlerproj.mcp_server.answers import clipped, passages_text
from crawlerproj.mcp_server.searching import merged, search_until
from crawlerproj.options import Options
from crawlerproj.records import Entry, Fate, Outcome
from crawlerproj.results.explain import explain, in_words
from crawlerproj.results.export.pages import links_of
from crawlerproj.results.file_lists import DOWNLOAD_PATHS
from crawlerproj.results.report.console import plural
from crawlerproj.store.folder import LEDGER, Folder
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.view import RunView
from crawlerproj.urls import host_of

_OUTPUT = {*DOWNLOAD_PATHS, *(form.path for form in FORMATS.values())}
_LISTED = 8
_EXPLAINED = 3
_INDEXING_SECONDS = 20.0


class StoredCrawl(NamedTuple):
    """A crawl's folder, with its latest run."""

    path: Path
    run: RunInfo
    seed: str
    pages: int

    def __str__(self) -> str:
        state = self.run.verdict or "not finished"
        size = plural(self.pages, "page")
        return f"{clipped(self.seed)} ({size}, {state}, begun {self.run.started_at})"


def stored_crawl(path: Path) -> StoredCrawl | None:
    """Returns the crawl in a folder, or None if none has begun there. Raises `CrawlError`."""
    if not (path / LEDGER).is_file():
        return None
    with Folder(path) as folder:
        if (run := folder.runs.latest()) is None:
            return None
        view = folder.view(run.id)
        seed = next(view.seed_urls(), None)
        return StoredCrawl(path, run, seed, view.page_count()) if seed else None


class Library:
    """The crawls that are under a folder now, newest first. One that is damaged is passed over."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._crawls: list[StoredCrawl] = []
        self._faults: list[str] = []
        for path in _crawl_folders(data):
            with self._noting_faults(path):
                self._crawls += filter(None, [stored_crawl(path)])
        self._crawls.sort(key=lambda crawl: crawl.run.started_at, reverse=True)

    def search(self, query: str, site: str | None, offset: int, limit: int) -> str:
        """Lists the best passages of all crawls, or of those that have pages on a URL's host."""
        crawls = self._crawls_of(site) if site else self._crawls
        if not crawls:
            raise self._error("There is no crawl to search. Call `crawl` first.")
        deadline, rankings = time.monotonic() + _INDEXING_SECONDS, []
        # The smallest first, so that a large one can't use up their time.
        for crawl in sorted(crawls, key=lambda crawl: crawl.pages):
            with self._noting_faults(crawl.path):
                passages, backlog = search_until(deadline, crawl.path, query, offset + limit + 1)
                rankings.append(passages)
                for count, why in (
                    (backlog.waiting, "not indexed yet: search again"),
                    (backlog.damaged, "damaged"),
                ):
                    if count:
                        self._faults.append(f"Left out {plural(count, 'page')} of {crawl}, {why}.")
        if not (ranked := merged(rankings, query)):
            lines = ["No passage matches. Try other words, or `crawl` more.", *_listed(crawls)]
        else:
            lines = [passages_text(ranked, offset, limit)]
            unfinished = [crawl for crawl in crawls if not crawl.run.verdict]
            lines += _listed(unfinished, "Only the pages so far were searched of:")
        return "\n".join([*lines, *self._shown_faults()])

    def page(self, url: str) -> Page:
        """Returns the newest copy of the page that a URL leads to. Raises `UsageError` if none."""
        copies: list[Page] = []
        for crawl in self._crawls:
            with self._noting_faults(crawl.path), Folder(crawl.path) as folder:
                # A recrawl may not have reached the page yet, or may have failed.
                for run in filter(None, (folder.runs.latest(), folder.runs.latest_good())):
                    view = folder.view(run.id)
                    entry = _entry_for(view, run, url)
                    if entry and entry.fate.outcome is Outcome.COLLECTED:
                        copies.append(Page(view.record(entry.id)))
                        break
        if not copies:
            raise self._error(
                "No crawl has collected this page. `explain` says why, and `scrape` fetches it now."
            )
        return max(copies, key=lambda page: page.get("fetched_at") or "")

    def explain(self, url: str) -> str:
        """Says what became of a URL in the newest crawls that saw it, or else in its site's."""
        seen = []
        for crawl in self._crawls:
            with self._noting_faults(crawl.path), Folder(crawl.path) as folder:
                if _entry_for(folder.view(crawl.run.id), crawl.run, url):
                    seen.append(crawl)
        crawls = seen or self._crawls_of(url)
        if not crawls:
            raise self._error("No crawl has seen this URL or its site. Call `crawl` or `scrape`.")
        parts = []
        for crawl in crawls[:_EXPLAINED]:
            with self._noting_faults(crawl.path), Folder(crawl.path) as folder:
                options = Options.model_validate(crawl.run.options)
                text = without_flags(explain(folder.view(crawl.run.id), options, url))
                text = text.replace(in_words(Fate(Outcome.QUEUED)), "queued: its turn has not come")
                parts.append(f"In the crawl of {crawl}:\n{text}")
        parts.append("`read` gives a page that was collected, and `scrape` tries any other now.")
        return "\n\n".join([*parts, *self._shown_faults()])

    def _crawls_of(self, url: str) -> list[StoredCrawl]:
        bare = host_of(url).removeprefix("www.")
        hosts, crawls = (bare, f"www.{bare}"), []
        for crawl in self._crawls:
            with self._noting_faults(crawl.path), Folder(crawl.path) as folder:
                view = folder.view(crawl.run.id)
                if host_of(crawl.seed) in hosts or any(map(view.collected_url, hosts)):
                    crawls.append(crawl)
        return crawls

    def _error(self, message: str) -> UsageError:
        return UsageError("\n".join([message, *_listed(self._crawls), *self._shown_faults()]))

    def _shown_faults(self) -> list[str]:
        faults = list(dict.fromkeys(self._faults))
        more = len(faults) - _LISTED
        return faults[:_LISTED] + [f"And {more} more like these."] * (more > 0)

    @contextlib.contextmanager
    def _noting_faults(self, path: Path) -> Iterator[None]:
        try:
            yield
        except CrawlError as error:
            name = path.relative_to(self._data)
            self._faults.append(clipped(f"The crawl in {name} was left out: {error}"))


def _crawl_folders(data: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(data):
        folders.sort()
        if LEDGER in files:
            # Not its output, where a site chose the names, nor a ledger that was set aside.
            folders[:] = [
                name
                for name in folders
                if f"{name}/" not in _OUTPUT and not name.startswith("damaged-")
            ]
            yield Path(parent)


def _entry_for(view: RunView, run: RunInfo, url: str) -> Entry | None:
    """The ledger's row for a URL, after any redirects."""
    links = links_of(view, Options.model_validate(run.options))
    entry = view.find(links.key_of(url))
    return links.end_of(entry) if entry else None


def _listed(crawls: list[StoredCrawl], heading: str = "The crawls are of:") -> list[str]:
    lines = [f"- {crawl}" for crawl in crawls[:_LISTED]]
    if len(crawls) > _LISTED:
        lines.append(f"- and {len(crawls) - _LISTED} older ones")
    return [heading, *lines] if lines else []
