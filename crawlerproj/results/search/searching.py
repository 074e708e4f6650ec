"""One search of a run, from the words to the passages."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from crawlerproj.errors import UsageError
from crawlerproj.results.search import Passage
from crawlerproj.results.search.indexing import Backlog, catch_up
from crawlerproj.results.search.ranking import ranked, ranked_pages
from crawlerproj.results.search.terms import required_words
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.search_files import with_index
from crawlerproj.store.search_index import SearchIndex, page_of

_LONGEST_QUERY = 2000


class Found(NamedTuple):
    passages: list[Passage]
    backlog: Backlog


class PageMatch(NamedTuple):
    """A page that a search found."""

    url: str
    title: str
    text: str  # Of its best passage.
    lacking: list[str]  # The words of the query that are nowhere in the page.


def search_run(
    folder: Folder,
    run: RunInfo,
    words: str,
    limit: int,
    offset: int = 0,
    *,
    seconds: float = math.inf,
) -> Found:
    """Finds the best passages, after at most `seconds` of indexing.

    Raises `TimeoutError` if another search holds the index for as long as that.
    """
    _check(words, limit, offset)

    def search(index: SearchIndex) -> Found:
        backlog = catch_up(index, folder.view(run.id), run, seconds)
        return Found(list(islice(_passages(index, words), offset, offset + limit)), backlog)

    return with_index(folder, search, seconds)


def search_pages(
    folder: Folder, run: RunInfo, words: str, limit: int, offset: int, seconds: float
) -> tuple[list[PageMatch], Backlog]:
    """Like `search_run`, but finds each page once, and first those that have every word."""
    _check(words, limit, offset)
    required = required_words(words)

    def search(index: SearchIndex) -> tuple[list[PageMatch], Backlog]:
        backlog = catch_up(index, folder.view(run.id), run, seconds)
        held = (
            (it, stored) for it, _ in ranked_pages(index, words) if (stored := index.passage(it))
        )
        return [
            PageMatch(url, title, text, _lacking(index, page_of(passage), required))
            for passage, (url, _, title, _, text) in islice(held, offset, offset + limit)
        ], backlog

    return with_index(folder, search, seconds)


def _passages(index: SearchIndex, words: str) -> Iterator[Passage]:
    for passage, score in ranked(index, words):
        if stored := index.passage(passage):
            _, link, title, headings, text = stored
            yield Passage(link, title, headings, text, round(score, 6))


def _lacking(index: SearchIndex, page: int, words: dict[str, set[str]]) -> list[str]:
    return [
        word for word, terms in words.items() if not all(index.page_has(page, it) for it in terms)
    ]


def _check(words: object, limit: object, offset: object) -> None:
    if not isinstance(words, str) or not words.strip():
        raise UsageError(f"words should be some text to search for, not {words!r}")
    if len(words) > _LONGEST_QUERY:
        raise UsageError(f"words should be at most {_LONGEST_QUERY:,} characters long")
    for name, value, least in (("limit", limit, 1), ("offset", offset, 0)):
        if not isinstance(value, int) or not least <= value <= 10**9:
            raise UsageError(f"{name} should be a number from {least} to {10**9:,}, not {value!r}")
