"""Lists and searches a job's pages. With no index, a search has a time limit and can resume."""

import re
import time
from typing import NamedTuple

from crawlerproj.records import Page
from crawlerproj.service.results.reader import Results
from crawlerproj.service.store import PageWindow
from crawlerproj.store.browsing import Browsing

_MAX_SECONDS = 2.0
_MAX_WORDS = 10
_BEFORE, _AFTER = 60, 140  # Characters of an excerpt, around the first word found.
_MAX_TITLE_LENGTH = 200


class Hit(NamedTuple):
    url: str
    title: str
    excerpt: list[str]  # Every second piece is a word that was sought.


class SearchResults(NamedTuple):
    hits: list[Hit]
    total: int = 0  # Of all the job's pages.
    reached: int = 0  # How many of them have been looked at, those skipped included.


def browse(results: Results, window: PageWindow) -> SearchResults:
    pages = Browsing(results.folder.database, results.job.run).page_ids(
        window.skip, window.per_page
    )
    return SearchResults(
        [_hit(results.view.record(page), []) for page in pages], results.view.page_count()
    )


def search(
    results: Results, query: str, skip: int, maximum: int, seconds: float = _MAX_SECONDS
) -> SearchResults:
    """Finds the pages that have every word in their URL, title or text, ignoring case."""
    words, deadline = query.lower().split()[:_MAX_WORDS], time.monotonic() + seconds
    hits, reached = [], skip
    for page in Browsing(results.folder.database, results.job.run).page_ids(skip):
        record = results.view.record(page)
        whole = f"{record['url']}\n{record['title']}\n{_text(record)}".lower()
        if all(word in whole for word in words):
            hits.append(_hit(record, _excerpt(_text(record), words)))
        reached += 1
        if len(hits) == maximum or time.monotonic() >= deadline:
            break
    return SearchResults(hits, results.view.page_count(), reached)


def _hit(record: Page, excerpt: list[str]) -> Hit:
    return Hit(record["url"], record["title"][:_MAX_TITLE_LENGTH], excerpt)


def _text(record: Page) -> str:
    return str(record.get("text") or record.get("markdown") or "")


def _excerpt(text: str, words: list[str]) -> list[str]:
    first = min((at for at in map(text.lower().find, words) if at >= 0), default=0)
    start, end = max(0, first - _BEFORE), first + _AFTER
    piece = "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
    return re.split(f"({'|'.join(map(re.escape, words))})", piece, flags=re.IGNORECASE)
