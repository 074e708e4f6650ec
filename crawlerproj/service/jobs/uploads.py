"""Reads the list of URLs that a client uploads for a batch."""

import asyncio
from pathlib import PurePath

from crawlerproj.errors import UsageError
from crawlerproj.inputs.text_files import text_of
from crawlerproj.inputs.url_lists import urls_in
from crawlerproj.service.errors import invalid_value
from crawlerproj.service.settings import MAX_BATCH_URLS

_MAX_LINES = 2 * MAX_BATCH_URLS + 100  # With a heading, and blank lines between the rows.
_MAX_LINE_LENGTH = 16 * 1024  # The time to read a line can grow with the square of its length.


async def uploaded_urls(content: bytes, filename: str | None) -> list[str]:
    """Parses an uploaded file as the `urls_file` option would. Raises `ApiError`."""
    try:
        return await asyncio.to_thread(_urls, content, PurePath(filename or "").suffix)
    except UsageError as error:
        raise invalid_value("file", str(error)) from None


def _urls(content: bytes, suffix: str) -> list[str]:
    text = text_of(content, "it")
    if text.count("\n") <= _MAX_LINES:
        for number, line in enumerate(text.split("\n"), 1):
            if len(line) > _MAX_LINE_LENGTH:
                raise UsageError(f"line {number} is longer than {_MAX_LINE_LENGTH:,} characters")
        if len(urls := urls_in(text, suffix, "the file")) <= MAX_BATCH_URLS:
            return urls
    raise UsageError(f"has too many rows: a batch has at most {MAX_BATCH_URLS:,} URLs")
