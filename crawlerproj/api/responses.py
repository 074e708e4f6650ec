"""`crawlerproj.read`: the record of a response that any spider has fetched."""

from typing import Any

from crawlerproj.api.pages import Page
from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import load_options
from crawlerproj.results.export.responses import Response, parse_response, record_of


def read(response: Response, **options: Any) -> Page:
    """The record of an HTML response. Raises `UsageError` for any other.

    The options that matter are `content`, `select`, `extract`, `rows`, `data`, `comments` and
    `formats`.
    """
    parsed = parse_response(response, load_options(options, needs_seeds=False))
    if parsed is None or parsed.fields is None:
        raise UsageError(f"{response.url} is not an HTML page with content.")
    return Page(record_of(response, parsed))
