"""Searches one crawl within a deadline, and merges the passages of several."""

import heapq
import time
from collections.abc import Iterable
from pathlib import Path

from crawlerproj.errors import CrawlError
from crawlerproj.results.search import Passage
from crawlerproj.results.search.searching import Found, search_run
from crawlerproj.results.search.terms import main_terms, query_terms
from crawlerproj.store.folder import Folder


def search_until(deadline: float, path: Path, query: str, most: int) -> Found:
    """Finds a crawl's best passages, and stops indexing at a time of `time.monotonic`."""
    with Folder(path) as folder:
        run = folder.runs.latest()
        if run is None:
            raise CrawlError("It is being begun anew.")
        if run.verdict:  # If it failed or shrank, the pages of the run before still count.
            run = folder.runs.latest_good() or run
        try:
            return search_run(folder, run, query, most, seconds=max(deadline - time.monotonic(), 0))
        except TimeoutError:
            raise CrawlError("Another search is indexing it. Search again shortly.") from None


def merged(rankings: Iterable[list[Passage]], query: str) -> list[Passage]:
    """Interleaves the rankings of several crawls, each in its own order, and drops repeats.

    A large crawl has higher scores than a small one, so the query's words are counted first.
    """
    wanted = set(main_terms(query))

    def fit(passage: Passage) -> tuple[int, float]:
        text = " ".join([passage.title, *passage.headings, passage.text])
        return len(wanted.intersection(query_terms(text))), passage.score

    unique: dict[tuple[str, str], Passage] = {}
    for passage in heapq.merge(*rankings, key=fit, reverse=True):
        unique.setdefault((passage.url, passage.text), passage)
    return list(unique.values())
