"""A list of URLs that a client uploaded."""

import asyncio
from pathlib import PurePath

from crawlerproj.errors import UsageError
from crawlerproj.inputs.text_files import text_of
from crawlerproj.inputs.url_lists import urls_in
from crawlerproj.service.faults import invalid_value
from crawlerproj.service.settings import MOST_BATCH_URLS

_MOST_LINES = 2 * MOST_BATCH_URLS + 100  # With a heading, and blank lines between the rows.


async def uploaded_urls(content: bytes, filename: str | None) -> list[str]:
    """Read as `urls_file` is. Raises `Refusal`."""
    try:
        return await asyncio.to_thread(_urls, content, PurePath(filename or "").suffix)
    except UsageError as error:
        raise invalid_value("file", str(error)) from None


def _urls(content: bytes, suffix: str) -> list[str]:
    text = text_of(content, "it")
    urls = urls_in(text, suffix, "the file") if text.count("\n") <= _MOST_LINES else None
    if urls is None or len(urls) > MOST_BATCH_URLS:
        raise UsageError(f"has too many rows: a batch has at most {MOST_BATCH_URLS:,} URLs")
    return urls
