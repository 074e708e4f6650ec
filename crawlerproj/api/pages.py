"""Page records for Python: one page, and a crawl's pages read as they are needed."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, Literal, TypedDict, overload

from crawlerproj.errors import DamagedRecord
from crawlerproj.results.report.console import plural
from crawlerproj.store.codec import damage_to
from crawlerproj.store.view import RunView

_BATCH = 64


class Product(TypedDict):
    """A page's `product`. Prices are decimal strings, and `currency` is an ISO 4217 code."""

    name: str | None
    price: str | None
    regular_price: str | None
    currency: str | None
    sku: str | None
    gtin: str | None
    brand: str | None
    availability: Literal["InStock", "OutOfStock"] | None
    images: list[str]
    description: str | None


class Article(TypedDict):
    """A page's `article`. Dates are in ISO 8601."""

    authors: list[str]
    published: str | None
    modified: str | None


class Page(dict[str, Any]):
    """A page's record: a dict whose fields are attributes too."""

    url: str
    requested_url: str
    status: int
    depth: int
    parent: str | None
    title: str
    description: str | None
    language: str | None
    markdown: str
    links: list[dict[str, str]]
    rendered: bool
    content_hash: str
    fetched_at: str
    change: str
    canonical: str | None
    robots: list[str]
    # Each of these is there only with its option.
    extract: dict[str, str | list[str] | None]
    rows: list[dict[str, str | list[str] | None]]
    product: Product | None
    article: Article | None
    schema: dict[str, Any] | None
    media_type: str
    page_offsets: list[int]

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"The page has no {name!r}, only {', '.join(self)}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return [*dir(dict), *self]

    def __repr__(self) -> str:
        return f"<Page {self.get('url')} {self.get('title')!r}>"


_OPTIONAL_FIELDS = ("extract", "rows", "product", "article", "schema", "media_type", "page_offsets")
STANDARD_FIELDS = [name for name in Page.__annotations__ if name not in _OPTIONAL_FIELDS]


class Pages(Sequence[Page]):
    """In natural order of URL. Only their ids stay in memory, and no file stays open."""

    def __init__(self, open_view: Callable[[], AbstractContextManager[RunView]]) -> None:
        self._open_view = open_view

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, index: int) -> Page: ...
    @overload
    def __getitem__(self, index: slice) -> list[Page]: ...
    def __getitem__(self, index: int | slice) -> Page | list[Page]:
        if isinstance(index, slice):
            return self._read(self._ids[index])
        if not -len(self) <= index < len(self):
            raise IndexError(f"The crawl has {plural(len(self), 'page')}, so none at {index}")
        return self._read([self._ids[index]])[0]

    def __iter__(self) -> Iterator[Page]:
        """Yields every page that is whole, and then raises `CrawlError` if any is damaged."""
        damaged: dict[int, str] = {}
        for start in range(0, len(self), _BATCH):
            ids = [page for page in self._ids[start : start + _BATCH] if page not in damaged]
            try:
                batch = self._read(ids)
            except DamagedRecord:
                with self._open_view() as view:
                    damaged = view.damaged_pages()
                batch = self._read([page for page in ids if page not in damaged])
            yield from batch
        if damaged:
            raise damage_to(damaged.values(), "All other pages were read.")

    def __repr__(self) -> str:
        return f"<{plural(len(self), 'page')}>"

    @cached_property
    def _ids(self) -> Sequence[int]:
        with self._open_view() as view:
            return array("q", (page for page, _ in view.page_urls()))

    def _read(self, ids: Sequence[int]) -> list[Page]:
        with self._open_view() as view:
            return [Page(view.record(page)) for page in ids]
