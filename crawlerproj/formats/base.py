"""What a format is given, and what it gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol

from crawlerproj.errors import UsageError
from crawlerproj.records import Page

Chunks = Iterable[bytes]
Anchors = Sequence[tuple[str, str]]  # Each heading's text and its id, or "", in the page's order.


class LinkRow(NamedTuple):
    """One link of one page, and what became of the URL that it leads to."""

    source: str
    target: str
    text: str
    outcome: str | None = None
    reason: str | None = None
    status: int | None = None


class Pages(Protocol):
    """A crawl's pages in natural order of URL. Each call reads them anew, as a stream."""

    main_content: bool  # Whether the crawler chose the content, not the user.
    chunk_size: int

    def __len__(self) -> int: ...

    def seeds(self) -> Iterator[str]: ...

    def records(self) -> Iterator[Page]: ...

    def records_json(self) -> Iterator[bytes]: ...

    def sample(self, most: int) -> Iterator[tuple[str, Page]]: ...

    def urls(self) -> Iterator[str]: ...

    def body_files(self) -> Iterator[str]: ...

    def bodies(self) -> Iterator[tuple[str, bytes]]: ...  # Each with the name of its file.

    def links(self) -> Iterator[LinkRow]: ...

    def anchors(self) -> Iterator[Anchors]: ...  # Of each page. It is parsed again for them.

    def local_file(self, url: str) -> str | None: ...  # Its page's in md/, or its saved file.


class Extra(NamedTuple):
    """An extra of this package, and the module of it that a format imports."""

    name: str
    module: str


@dataclass(frozen=True)
class Format:
    """One value of the `formats` option, and how its files are made."""

    name: str
    path: str  # A file in the crawl's folder, or a folder there if it ends in a slash.
    files: Callable[[Pages], Iterable[tuple[str, Chunks]]]  # Each one's name and content.
    names: Callable[[Pages], Iterable[str]]  # The same names, without making the content.
    extra: Extra | None = None
    # Further files, each under the name of the option that brings it along.
    companions: Mapping[str, "Format"] = field(default_factory=dict, hash=False)

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")

    def check_installed(self) -> None:
        """Raises `UsageError` if the format's library is missing."""
        if self.extra and not find_spec(self.extra.module):
            raise UsageError(
                f"The format {self.name} needs the extra `{self.extra.name}`."
                f" Install it with: pip install 'crawlerproj[{self.extra.name}]'"
            )


def single_file(name: str, path: str, content: Callable[[Pages], Chunks], **more: Any) -> Format:
    """A format of one file. `more` are further fields of `Format`."""
    return Format(name, path, lambda pages: [(path, content(pages))], lambda pages: [path], **more)


def with_companions(formats: Iterable[Format], options: Mapping[str, object]) -> list[Format]:
    """Each format, followed by those of its companions whose option is set."""
    return [
        each
        for form in formats
        for each in (form, *(it for option, it in form.companions.items() if options.get(option)))
    ]
