"""A scrape is a crawl of one URL: its options, and the page or the reason that it leaves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crawlerproj.api.pages import Page
from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.inputs.load import load_options, validated
from crawlerproj.results.explain import in_words
from crawlerproj.store.folder import Folder
from crawlerproj.store.settled import Settled

# These take further pages, or make what only a folder can hold.
FOR_CRAWLS_ONLY = (
    "urls_file",
    "depth",
    "sitemap",
    "out",
    "store",
    "crawl_id",
    "formats",
    "download",
    "check_links",
    "rewrite",
)


def scrape_options(arguments: Mapping[str, object]) -> dict[str, Any]:
    """The options of the crawl that makes a scrape, less `out`. Raises `UsageError`.

    Options that are only for crawls are refused as arguments, and ignored in a config file.
    """
    options = load_options(arguments, needs_seeds=False)
    if len(options.urls) != 1:
        raise UsageError("scrape takes one URL: for several, crawl them with a depth of 0")
    typed = validated({name: value for name, value in arguments.items() if name != "config"})
    if name := next((it for it in FOR_CRAWLS_ONLY if typed.get(it)), None):
        raise UsageError(f"{name} is for a crawl: a scrape reads one page and leaves no folder")
    given = options.model_dump(mode="json", exclude_unset=True, exclude={*FOR_CRAWLS_ONLY})
    return given | {"depth": 0, "traps": False, "formats": []}


def scraped_page(path: Path) -> Page:
    """The page in the folder of a scrape that has ended. Raises `CrawlError` if there is none."""
    with Folder(path) as folder:
        run = folder.runs.latest()
        assert run
        settled = Settled(folder.database, run.id)
        settled.seal()  # Which gives a row to a URL that `max_time` left unread.
        row = next(settled.rows(), None)
        if row is None:
            raise CrawlError("The URL led to no page.")
        page = settled.page_of(row)
        if page is None:
            raise CrawlError(f"{row.url} {in_words(row.fate)}.")
        return Page(folder.view(run.id).record(page))
