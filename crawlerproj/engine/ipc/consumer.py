"""Whoever a crawl runs for, at the other end of a pipe."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Self


class Consumer(ABC):
    """Receives what a crawl produces. Its methods run on the event loop, so none may wait."""

    wants_pages = True
    wants_urls = False
    left = False  # Set from any thread, to stop the crawl.

    @abstractmethod
    def offer(self, record: bytes, on_taken: Callable[[], None]) -> None:
        """`record` is a page in JSON. `on_taken` may be called from any thread."""

    def began(self, folder: Path, crawl_id: str | None) -> None:
        return

    def requested(self, url: str) -> None:
        return

    def __deepcopy__(self, memo: object) -> Self:
        return self  # It travels in Scrapy's settings, which are copied.
