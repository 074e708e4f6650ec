"""A website crawler on Scrapy that gets every real page once and accounts for every URL."""

import sys

__version__ = "0.2.0"

__all__ = [
    "Crawl",
    "CrawlError",
    "Page",
    "Stream",
    "UsageError",
    "acrawl",
    "crawl",
    "open_crawl",
    "read",
    "scrape",
    "stream",
]

# Every command and worker imports this file, so it loads nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from crawlerproj.api import Crawl, Page, Stream, acrawl, crawl, open_crawl, read, scrape, stream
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

    class _CloneFinder:
        """Finds the three Scrapy folders in a clone, where they are beside this package."""

        @staticmethod
        def find_spec(name: str, path: object = None, target: object = None) -> object:
            package, _, folder = name.partition(".")
            if package != __name__ or folder not in ("middlewares", "pipelines", "spiders"):
                return None
            from importlib.machinery import PathFinder
            from pathlib import Path

            return PathFinder.find_spec(name, [str(Path(__file__).parents[1])])

    sys.meta_path.append(_CloneFinder)  # Last, so an installed package never needs it.
