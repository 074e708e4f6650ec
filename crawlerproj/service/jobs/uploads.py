"""Reads the list of URLs that a client uploads for a batch."""

import asyncio
from collections.abc import Callable
from pathlib import PurePath
from typing import TypeVar

from crawlerproj.errors import UsageError
from crawlerproj.inputs.text_files import text_of
from crawlerproj.inputs.url_lists import Listed, Unusable, rows_in, urls_in
from crawlerproj.service.errors import invalid_value
from crawlerproj.service.settings import MAX_BATCH_URLS

T = TypeVar("T")

_MAX_LINES = 2 * MAX_BATCH_URLS + 100  # With a heading, and blank lines between the rows.
_MAX_LINE_LENGTH = 16 * 1024  # The time to read a line can grow with the square of its length.


async def uploaded_urls(content: bytes, filename: str | None) -> list[str]:
    """Parses an uploaded file as the `urls_file` option would. Raises `ApiError`."""
    return await _parsed(content, filename, "file", urls_in)


async def uploaded_rows(
    content: bytes, filename: str | None, field: str = "file"
) -> list[Listed | Unusable]:
    """Parses the list in a form's `field`, keeping its unusable rows. Raises `ApiError`."""
    return await _parsed(content, filename, field, lambda *given: list(rows_in(*given)))


async def _parsed(
    content: bytes, filename: str | None, field: str, parse: Callable[[str, str, str], list[T]]
) -> list[T]:
    def read() -> list[T]:
        text = text_of(content, "it")
        if text.count("\n") <= _MAX_LINES:
            for number, line in enumerate(text.split("\n"), 1):
                if len(line) > _MAX_LINE_LENGTH:
                    most = f"{_MAX_LINE_LENGTH:,} characters"
                    raise UsageError(f"line {number} is longer than {most}")
            rows = parse(text, PurePath(filename or "").suffix, f"the {field}")
            if sum(not isinstance(row, Unusable) for row in rows) <= MAX_BATCH_URLS:
                return rows
        raise UsageError(f"has too many rows: a batch has at most {MAX_BATCH_URLS:,} URLs")

    try:
        return await asyncio.to_thread(read)
    except UsageError as error:
        raise invalid_value(field, str(error)) from None
