"""One search of a run, from the words to the passages."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from crawlerproj.errors import UsageError
from crawlerproj.results.search import Passage
from crawlerproj.results.search.indexing import Backlog, catch_up
from crawlerproj.results.search.ranking import ranked
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.search_files import with_index
from crawlerproj.store.search_index import SearchIndex

_LONGEST_QUERY = 2000


class Found(NamedTuple):
    passages: list[Passage]
    backlog: Backlog


def search_run(
    folder: Folder,
    run: RunInfo,
    words: str,
    limit: int,
    offset: int = 0,
    *,
    one_a_page: bool = False,
    seconds: float = math.inf,
) -> Found:
    """Finds the best passages, after at most `seconds` of indexing.

    With `one_a_page`, each stands for its page, and has that page's own URL.
    Raises `TimeoutError` if another search holds the index for as long as that.
    """
    _check(words, limit, offset)

    def search(index: SearchIndex) -> Found:
        backlog = catch_up(index, folder.view(run.id), run, seconds)
        passages = _passages(index, words, one_a_page)
        return Found(list(islice(passages, offset, offset + limit)), backlog)

    return with_index(folder, search, seconds)


def _passages(index: SearchIndex, words: str, one_a_page: bool) -> Iterator[Passage]:
    for passage, score in ranked(index, words, one_a_page=one_a_page):
        if stored := index.passage(passage):
            url, link, title, headings, text = stored
            yield Passage(url if one_a_page else link, title, headings, text, round(score, 6))


def _check(words: object, limit: object, offset: object) -> None:
    if not isinstance(words, str) or not words.strip():
        raise UsageError(f"words should be some text to search for, not {words!r}")
    if len(words) > _LONGEST_QUERY:
        raise UsageError(f"words should be at most {_LONGEST_QUERY:,} characters long")
    for name, value, least in (("limit", limit, 1), ("offset", offset, 0)):
        if not isinstance(value, int) or not least <= value <= 10**9:
            raise UsageError(f"{name} should be a number from {least} to {10**9:,}, not {value!r}")
