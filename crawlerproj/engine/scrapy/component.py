"""The bases of our middlewares, pipelines and extensions."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, ClassVar, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlerproj.engine.lease_end import LeaseEnd
from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import load_options
from crawlerproj.options import Options
from crawlerproj.records import Lease, Visit

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run


def run_of(crawler: Crawler) -> "Run | None":
    """The run of the crawler's spider. None unless that is `site`, or a subclass, crawling."""
    run: Run | None = getattr(crawler.spider, "crawlerproj_run", None)
    return run


def options_in_settings(crawler: Crawler) -> Options:
    """The options of the components that serve another spider than `site`."""
    try:
        return load_options(crawler.settings.getdict("CRAWLERPROJ_OPTIONS"), needs_seeds=False)
    except (UsageError, TypeError, ValueError) as error:
        raise UsageError(f"CRAWLERPROJ_OPTIONS: {error}") from None


class Component:
    """A component that works on the ledger, and so only for the spider `site`."""

    def __init__(self, crawler: Crawler) -> None:
        if (run := run_of(crawler)) is None:
            raise NotConfigured("it needs the ledger of the spider `site`, or of a subclass")
        self.crawler, self.run = crawler, run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class VisitMiddleware(Component):
    """A spider middleware that takes part in deciding pages. The run calls these methods."""

    filter_name: ClassVar[str | None] = None  # Set by those that have a `filter`.

    async def process_visit(self, visit: Visit) -> None:
        """Sees, and may change, each visit: once, in breadth-first order for each host."""

    async def filter(self, lease: Lease) -> LeaseEnd | None:
        """Has the last word on a URL before its first request. None lets it go."""
        return None

    async def when_idle(self) -> None:
        """May queue more URLs, when none is left."""

    async def before_end(self, *, interrupted: bool) -> None:
        """Writes what it must before the run's files are written."""

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Visit):
                await self.process_visit(output)
            yield output
