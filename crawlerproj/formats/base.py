"""What a format is given, and what it gives."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from crawlerproj.records import Page

Chunks = Iterable[bytes]


class Pages(Protocol):
    """A crawl's pages in natural order of URL. Each call reads them anew, as a stream."""

    main_content: bool  # Whether the crawler chose the content, not the user.

    def __len__(self) -> int: ...

    def seeds(self) -> Iterator[str]: ...

    def records(self) -> Iterator[Page]: ...

    def records_json(self) -> Iterator[bytes]: ...

    def sample(self, most: int) -> Iterator[tuple[str, Page]]: ...

    def urls(self) -> Iterator[str]: ...

    def bodies(self) -> Iterator[tuple[str, bytes]]: ...


@dataclass(frozen=True)
class Format:
    """One value of the `formats` option, and how its files are made."""

    name: str
    path: str  # A file in the crawl's folder, or a folder there if it ends in a slash.
    files: Callable[[Pages], Iterable[tuple[str, Chunks]]]  # Each one's name and content.
    names: Callable[[Pages], Iterable[str]]  # The same names, without making the content.


def single_file(name: str, path: str, content: Callable[[Pages], Chunks]) -> Format:
    return Format(name, path, lambda pages: [(path, content(pages))], lambda pages: [path])
