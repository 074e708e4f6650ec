"""A website crawler on Scrapy that gets every real page once and accounts for every URL."""

__version__ = "0.1.0"

__all__ = [
    "Crawl",
    "CrawlError",
    "Page",
    "Stream",
    "UsageError",
    "acrawl",
    "crawl",
    "open_crawl",
    "stream",
]

# Every command and worker imports this file, so it imports nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from crawlerproj.api import Crawl, Page, Stream, acrawl, crawl, open_crawl, stream
    from crawlerproj.errors import CrawlError, UsageError
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = "errors" if name.endswith("Error") else "api"
        return getattr(import_module(f"{__name__}.{home}"), name)

    def __dir__() -> list[str]:
        return ["__version__", *__all__]
