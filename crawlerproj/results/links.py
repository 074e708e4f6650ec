"""The links of a run's pages, and what became of the URLs that they lead to."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from crawlerproj.errors import DamagedRecord
from crawlerproj.extract import ExtractOptions, parse_body, saving
from crawlerproj.formats.base import LinkRow
from crawlerproj.records import Entry, Outcome
from crawlerproj.store.view import RunView
from crawlerproj.urls import PageKeys

# The topic of notes on links to other sites. Each is a `LinkStatus`, named by its row's id.
LINK_CHECKS = "link_checks"
ALIVE, UNKNOWN = "alive", "unknown"  # A check's outcome is one of these, or `failed`.

_REMEMBERED = 20_000  # URLs. Most links are to the same few pages.


class LinkStatus(NamedTuple):
    """What a reader who follows a link meets."""

    outcome: str
    reason: str | None = None
    detail: str = ""
    status: int | None = None


@dataclass
class Sources:
    """The pages that link to one URL: how many, and the first of them."""

    count: int = 0
    urls: list[str] = field(default_factory=list)


class Links:
    """Reads links from the ledger as a stream: those of collected pages, then of traversed ones."""

    def __init__(self, view: RunView, keys: PageKeys, extraction: ExtractOptions) -> None:
        self._view, self._extraction = view, extraction
        self.key_of = lru_cache(_REMEMBERED)(keys)

    def rows(self) -> Iterator[LinkRow]:
        status_of = lru_cache(_REMEMBERED)(self._status_of_url)
        for source, links in self._by_page():
            for target, text in links.items():
                outcome, reason, _, status = status_of(target)
                yield LinkRow(source, target, text, outcome, reason, status)

    def status_of(self, entry: Entry) -> LinkStatus:
        """A URL's own fate, unless its redirects end in a failure or it was checked."""
        last = self.end_of(entry)
        if checked := self._view.note(LINK_CHECKS, str(last.id)):
            found = LinkStatus(**checked)
            return found if last is entry or found.outcome != ALIVE else LinkStatus(*entry.fate)
        return LinkStatus(*(last if last.fate.outcome is Outcome.FAILED else entry).fate)

    def end_of(self, entry: Entry) -> Entry:
        """The URL at which a URL's redirects end."""
        passed = set()
        while entry.fate.outcome is Outcome.REDIRECTED and entry.id not in passed:
            passed.add(entry.id)
            entry = self._view.find(self.key_of(entry.fate.detail)) or entry
        return entry

    def sources(self, keys: Collection[str], most: int) -> defaultdict[str, Sources]:
        """For each of some keys, the other pages that link to it. Reads every page."""
        found: defaultdict[str, Sources] = defaultdict(Sources)
        wanted = set(keys)
        for source, links in self._by_page() if wanted else ():
            for key in wanted.intersection(map(self.key_of, links)) - {self.key_of(source)}:
                found[key].count += 1
                if found[key].count <= most:
                    found[key].urls.append(source)
        return found

    def _status_of_url(self, url: str) -> LinkStatus:
        entry = self._view.find(self.key_of(url))
        return self.status_of(entry) if entry else LinkStatus(UNKNOWN)

    def _by_page(self) -> Iterator[tuple[str, dict[str, str]]]:
        for page, url in self._view.page_urls():
            with contextlib.suppress(DamagedRecord):  # Whoever writes the records says so.
                links = self._view.original(page).get("links") or ()
                yield url, {link["url"]: link["text"] for link in links}
        readable = {saving.cache_key(it) for it in (None, self._extraction)}
        for url, body in self._view.traversed_bodies():
            with contextlib.suppress(DamagedRecord):
                yield url, self._links_in(url, body, readable)

    def _links_in(self, url: str, body: int, readable: set[str]) -> dict[str, str]:
        stored = self._view.stored_body(body)
        if stored.parsed and stored.extraction in readable:
            return saving.load(stored.parsed).links
        return parse_body(stored.body, url, None, stored.is_snapshot).links
