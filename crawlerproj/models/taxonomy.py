"""The IAB Content Taxonomy, from the user's file or the IAB's repository.

Content Taxonomy 3.1 is by IAB Technology Laboratory, Inc., under CC BY 3.0.
"""

import asyncio
import csv
import io
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from crawlerproj.errors import UsageError
from crawlerproj.http_client import CONNECTION_ERRORS, cause_of, new_client
from crawlerproj.inputs.text_files import UNDECODED, read_text
from crawlerproj.models.digests import digest_of
from crawlerproj.models.user_cache import cache_path, keep
from crawlerproj.proxies import Proxies

MOST_CATEGORIES = 3  # For one page.

# One commit, because the IAB edits this file without changing its version.
TAXONOMY_URL = (
    "https://raw.githubusercontent.com/InteractiveAdvertisingBureau/Taxonomies/b7acdcaa30d4"
    "/Content%20Taxonomies/Content%20Taxonomy%203.1.tsv"
)
_CACHED_AS = "content-taxonomy-3.1-b7acdcaa30d4.tsv"
_TIMEOUT_SECONDS = 30
_ID, _NAME = "unique id", "name"
_TIERS = ("tier 1", "tier 2", "tier 3", "tier 4")


class Category(NamedTuple):
    id: str
    name: str
    path: tuple[str, ...]  # Names from tier 1 down, ending with this one's.

    def is_below(self, ancestor: "Category") -> bool:
        depth = len(ancestor.path)
        return len(self.path) > depth and self.path[:depth] == ancestor.path

    def scored(self, confidence: float) -> dict[str, Any]:
        """As it appears in a page's `categories`."""
        return {
            "id": self.id,
            "name": self.name,
            "path": list(self.path),
            "confidence": round(float(confidence), 3),
        }


class Taxonomy:
    def __init__(self, categories: Iterable[Category]) -> None:
        self.categories: dict[str, Category] = {category.id: category for category in categories}
        # Of the categories, so that it is the same however the file was saved.
        self.digest = digest_of(self.categories)


def load_taxonomy(path: Path | None, url: str = TAXONOMY_URL) -> Taxonomy:
    """The file at `path`, or else the IAB's, which is downloaded once. Raises `UsageError`."""
    if path is None:
        return _published(url)
    text = read_text(path, "taxonomy")
    try:
        return _parsed(text)
    except (ValueError, csv.Error) as error:
        raise UsageError(
            f"taxonomy: can't use {path}: {error}. "
            f"Give taxonomy=FILE a UTF-8 copy of the IAB's TSV, from {url}"
        ) from None


def _published(url: str) -> Taxonomy:
    cached = cache_path(_CACHED_AS)
    with suppress(UsageError):  # A missing or damaged copy is fetched again.
        return load_taxonomy(cached)
    try:
        with ThreadPoolExecutor(1) as thread:  # This one may be running an event loop.
            content = thread.submit(asyncio.run, _download(url)).result()
        taxonomy = _parsed(content.decode("utf-8-sig"))
    except (*CONNECTION_ERRORS, ValueError, csv.Error) as error:
        raise UsageError(
            f"taxonomy: can't download the IAB Content Taxonomy: {cause_of(error)}. "
            f"Try again, or save {url} and name the copy with taxonomy=FILE"
        ) from None
    keep(cached, content)
    return taxonomy


async def _download(url: str) -> bytes:
    async with (
        asyncio.timeout(_TIMEOUT_SECONDS),
        new_client(Proxies().for_url(url)) as client,
        client.get(url, raise_for_status=True) as response,
    ):
        return await response.read()


def _parsed(text: str) -> Taxonomy:
    categories: dict[str, Category] = {}
    for line, row in _rows(text):
        # The tiers give the path. In 3.1 the Parent column contradicts them for two categories.
        path = tuple(row[tier] for tier in _TIERS if row.get(tier))
        category = Category(row.get(_ID, ""), row.get(_NAME, ""), path)
        if not (category.name or path):
            continue  # An empty row, or a note.
        if not (category.id and category.name and row.get(_TIERS[0])):
            raise ValueError(f"line {line} lacks its Unique ID, Name or Tier 1")
        if UNDECODED in "".join((category.id, category.name, *path)):
            raise ValueError(f"line {line} is not UTF-8")
        if path[-1].casefold() != category.name.casefold():
            raise ValueError(
                f"line {line} has the Name {category.name!r} but the tier {path[-1]!r}"
            )
        if categories.setdefault(category.id, category) != category:
            raise ValueError(f"line {line} repeats the ID {category.id}")
    if not categories:
        raise ValueError("it has no categories")
    return Taxonomy(categories.values())


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header, with its line number. Spreadsheets also save with , and ;"""
    for delimiter in "\t,;":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ([" ".join(cell.split()) for cell in row] for row in reader)
        for row in rows:
            header = [cell.casefold() for cell in row]
            if {_ID, _NAME, _TIERS[0]} <= set(header):
                for cells in rows:
                    if cells != row:
                        yield reader.line_num, dict(zip(header, cells, strict=False))
                return
    raise ValueError("it has no header row with Unique ID, Name and Tier 1")
