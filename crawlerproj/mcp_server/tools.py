"""The five tools. Their docstrings and fields are what a model reads of them."""

import asyncio
import time
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.mcp_server.answers import MAX_PASSAGES_SKIPPED, page_text, part_of
from crawlerproj.mcp_server.crawls import Crawls, Request, Running
from crawlerproj.mcp_server.guards import checked_globs, checked_url, refuse_private
from crawlerproj.mcp_server.library import Library, stored_crawl
from crawlerproj.mcp_server.scrapes import Scrapes
from crawlerproj.mcp_server.settings import Settings
from crawlerproj.mcp_server.summary import summary_of
from crawlerproj.records import Verdict
from crawlerproj.results.report.console import plural

_DEFAULT_LIMIT = 100
_PROGRESS_EVERY = 0.5

Url = Annotated[str, Field(max_length=8192, description="An http or https URL.")]
Offset = Annotated[
    int, Field(ge=0, description="Where to go on in a long answer, which names this number.")
]
Globs = Annotated[tuple[Annotated[str, Field(max_length=200)], ...], Field(max_length=20)]


class Tools:
    """Holds what the tools share while the server runs."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._crawls, self._scrapes = Crawls(settings), Scrapes(settings)

    async def scrape(self, url: Url, offset: Offset = 0) -> str:
        """Fetch one web page or document now, and return its main content as Markdown.

        Nothing is stored. A long page comes in parts. For many pages of a site, use `crawl`.
        """
        page = await self._scrapes.page(await self._fetchable(url), again=not offset)
        return page_text(page, offset, "scrape")

    async def crawl(
        self,
        context: Context[Any, Any],
        url: Url,
        limit: Annotated[
            int | None, Field(ge=1, description=f"Most pages to collect. Default {_DEFAULT_LIMIT}.")
        ] = None,
        include: Annotated[
            Globs, Field(description='Follow only links with these paths, such as ["/docs/*"].')
        ] = (),
        exclude: Annotated[
            Globs, Field(description='Skip links with these paths, such as ["/blog/*"].')
        ] = (),
        depth: Annotated[
            int | None, Field(ge=0, le=1000, description="Most links away from `url`.")
        ] = None,
        sitemap: Annotated[bool, Field(description="Also take URLs from the sitemaps.")] = False,
        refresh: Annotated[bool, Field(description="Crawl again what has been crawled.")] = False,
        stop: Annotated[bool, Field(description="Stop this crawl, and keep its pages.")] = False,
        wait: Annotated[
            float, Field(ge=0, le=45, description="Most seconds to wait for the crawl to end.")
        ] = 20,
        offset: Offset = 0,
    ) -> str:
        """Collect a site's pages by following links from `url`, for `search` and `read`.

        It covers the whole host unless `include` narrows it. Returns a verdict, what was left out
        and why, and the pages' URLs. A crawl that outlasts `wait` goes on in the background, and
        can be searched meanwhile. Repeating a call is safe: it waits for the same crawl, resumes
        it if it was stopped, or returns its stored result.
        """
        most = self._settings.max_pages
        if limit and limit > most:
            raise UsageError(f"limit: at most {most}. Narrow the crawl with `include`.")
        scope = {
            "url": await self._fetchable(url),
            "include": checked_globs("include", list(include)),
            "exclude": checked_globs("exclude", list(exclude)),
            "depth": depth,
            "sitemap": sitemap,
        }
        request = Request(scope, limit or min(_DEFAULT_LIMIT, most), refresh)
        note = ""
        if stop:
            await self._crawls.stop(request)
        elif offset:
            pass  # The rest of an earlier answer, which must not start anything.
        elif running := await self._crawls.start(request):
            pages = await _follow(running, wait, context)
            if not running.task.done():
                return _still_running(running, pages)
            self._crawls.finish(running)
        else:
            note = "This is the stored result. To crawl again, call with refresh=true.\n"
        stored = await asyncio.to_thread(stored_crawl, self._crawls.folder_for(request))
        if stored is None:
            raise UsageError("No crawl with these arguments is running or stored.")
        summary = await asyncio.to_thread(summary_of, stored, offset)
        if stored.run.verdict is Verdict.FAILED:
            raise CrawlError(summary)
        return note + summary

    def search(
        self,
        query: Annotated[
            str, Field(max_length=500, description="Words that the passage would contain.")
        ],
        site: Annotated[
            str | None, Field(max_length=8192, description="Only the crawls of this host or URL.")
        ] = None,
        limit: Annotated[int, Field(ge=1, le=20, description="Most passages to return.")] = 5,
        offset: Annotated[Offset, Field(le=MAX_PASSAGES_SKIPPED)] = 0,
    ) -> str:
        """Find the passages of crawled pages that best match some words, each with its URL.

        It searches every stored or running crawl, not the web: `crawl` a site first. It matches
        words and not meanings, so if nothing fits, try those that the site would use.
        """
        if not query.strip():
            raise UsageError("query: give some words to look for")
        url = checked_url(site, "site") if site else None
        return Library(self._settings.data).search(query, url, offset, limit)

    def read(self, url: Url, offset: Offset = 0) -> str:
        """Return a crawled page's Markdown from storage, with no request to its site.

        Use it for a URL that `search` or `crawl` gave. A long page comes in parts.
        """
        return page_text(Library(self._settings.data).page(checked_url(url)), offset, "read")

    def explain(self, url: Url, offset: Offset = 0) -> str:
        """Say why a URL is in a crawl or missing from it, and which links led to it.

        It names the rule or the fault, such as robots.txt, the limit, a duplicate or a 404.
        """
        return part_of(Library(self._settings.data).explain(checked_url(url)), offset, "explain")

    async def close(self) -> None:
        """Stops every crawl and worker."""
        await asyncio.gather(self._crawls.close(), self._scrapes.close())

    async def _fetchable(self, text: str) -> str:
        url = checked_url(text)
        if not self._settings.allow_private:
            await refuse_private(url)
        return url


async def _follow(running: Running, seconds: float, context: Context[Any, Any]) -> int:
    """Reports progress until a crawl ends or the time is up, and returns its count of pages."""
    deadline, reported = time.monotonic() + seconds, -1
    while True:
        # The protocol wants each report to be above the one before.
        if (pages := await asyncio.to_thread(running.pages)) > reported:
            reported = pages
            await context.report_progress(pages, running.request.limit, plural(pages, "page"))
        left = deadline - time.monotonic()
        if running.task.done() or left <= 0:
            return reported
        await asyncio.wait([running.task], timeout=min(left, _PROGRESS_EVERY))


def _still_running(running: Running, pages: int) -> str:
    return (
        f"Running: {plural(pages, 'page')} so far, with a limit of {running.request.limit}.\n"
        "`search`, `read` and `explain` already work on them. Call `crawl` with the same arguments"
        " to wait for its result, or add stop=true to stop it."
    )
