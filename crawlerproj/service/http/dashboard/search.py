"""Lists and searches a job's pages. A large job is indexed over several requests."""

from typing import NamedTuple

from crawlerproj.results.search.excerpts import excerpt
from crawlerproj.results.search.searching import search_pages
from crawlerproj.service.results.reader import Results
from crawlerproj.service.store import PageWindow
from crawlerproj.store.browsing import Browsing

_MAX_SECONDS = 5.0  # Of indexing, in one request.
_EXCERPT_LENGTH = 200
_MAX_TITLE_LENGTH = 200


class Hit(NamedTuple):
    url: str
    title: str
    excerpt: list[str]  # Every second piece is a word that was sought.
    lacking: list[str]  # The words that were sought and are not in the page.


class SearchResults(NamedTuple):
    hits: list[Hit]
    total: int = 0  # Of all the job's pages.
    waiting: int = 0  # How many of them are yet to be indexed.
    damaged: int = 0
    has_more: bool = False


def browse(results: Results, window: PageWindow) -> SearchResults:
    pages = Browsing(results.folder.database, results.job.run).page_ids(
        window.skip, window.per_page
    )
    records = map(results.view.record, pages)
    hits = [Hit(it["url"], it["title"][:_MAX_TITLE_LENGTH], [], []) for it in records]
    return SearchResults(hits, results.view.page_count())


def search(
    results: Results, query: str, skip: int, maximum: int, seconds: float = _MAX_SECONDS
) -> SearchResults:
    """Finds the pages that best match a query, each with an excerpt of its best passage."""
    run, total = results.folder.runs.numbered(results.job.run), results.view.page_count()
    if run is None:
        return SearchResults([])
    try:
        pages, backlog = search_pages(results.folder, run, query, maximum + 1, skip, seconds)
    except TimeoutError:  # Another search is building the index.
        return SearchResults([], total, waiting=total)
    hits = [
        Hit(url, title[:_MAX_TITLE_LENGTH], excerpt(text, query, _EXCERPT_LENGTH), lacking)
        for url, title, text, lacking in pages[:maximum]
    ]
    return SearchResults(hits, total, *backlog, has_more=len(pages) > maximum)
