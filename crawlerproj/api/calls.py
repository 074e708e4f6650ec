"""The three ways to run a crawl from Python, and `scrape` for one page."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, Unpack

from crawlerproj.api.job import Job
from crawlerproj.api.keywords import Keywords
from crawlerproj.api.pages import Page
from crawlerproj.api.result import Crawl
from crawlerproj.api.scraping import scrape_options, scraped_page
from crawlerproj.api.streams import Stream
from crawlerproj.options import Options

_Call = TypeVar("_Call", bound=Callable[..., Any])


def _listing_keywords(call: _Call) -> _Call:
    """Notebooks complete from the signature at run time, where `**options` names nothing."""
    signature = inspect.signature(call)
    *named, _ = signature.parameters.values()
    defaults = {name: field.default for name, field in Options.model_fields.items()}
    keywords = (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=defaults.get(name))
        for name in Keywords.__annotations__
    )
    vars(call)["__signature__"] = signature.replace(parameters=[*named, *keywords])
    return call


@_listing_keywords
def crawl(
    urls: str | Iterable[str] | None = None,
    on_url: Callable[[str], object] | None = None,
    *,
    progress: bool = True,
    **options: Unpack[Keywords],
) -> Crawl:
    """Crawls a site, or goes on with a crawl that was stopped, and returns once it has ended.

    `on_url` is called with each URL as it is requested. An exception from it, or an interrupt,
    stops the crawl so that it can be resumed, and is raised here. `progress` shows a live line
    in a notebook or on a terminal.

    Raises `UsageError` for invalid options or a folder that can't be used, and `CrawlError` if
    the crawler itself can't go on. What the site did wrong is in the result's `verdict`.
    """
    job = Job({"urls": urls, **options}, on_url=on_url, progress=progress)
    job.advance()
    return job.result()


@_listing_keywords
async def acrawl(
    urls: str | Iterable[str] | None = None,
    on_url: Callable[[str], object] | None = None,
    *,
    progress: bool = True,
    **options: Unpack[Keywords],
) -> Crawl:
    """`crawl`, to be awaited. `on_url` may be asynchronous. Cancelling stops the crawl."""
    job = Job({"urls": urls, **options}, on_url=on_url, progress=progress)
    await job.advance_async()
    return job.result()


@_listing_keywords
def stream(
    urls: str | Iterable[str] | None = None, *, progress: bool = True, **options: Unpack[Keywords]
) -> Stream:
    """Pages as they arrive, for `for` and `async for`. The crawl keeps to the loop's pace.

    Leaving the loop stops the crawl. The same call then goes on with it, and begins with the
    pages that were stored before.
    """
    return Stream(Job({"urls": urls, **options}, pages=True, progress=progress))


@_listing_keywords
def scrape(url: str, **options: Unpack[Keywords]) -> Page:
    """Reads one page under a crawl's rules, and leaves no folder.

    Raises `UsageError` for invalid options, and a `CrawlError` that says why if there is no page.
    """
    given = scrape_options({"urls": url, **options})
    with TemporaryDirectory(prefix="crawlerproj-") as folder:
        Job(given | {"out": folder}, progress=False, summary=False).advance()
        return scraped_page(Path(folder))
