"""What a caller and its crawl's process say to each other, a line at a time."""

from enum import StrEnum
from typing import Any, TypedDict


class Order(TypedDict):
    """The caller's first line, in JSON."""

    options: dict[str, Any]
    pages: bool  # Whether to send each page, and wait until it is taken.
    urls: bool
    sampled: bool  # For a preview.


# The caller's other lines.
TAKEN = b"taken\n"
STOP = b"stop\n"


class Kind(StrEnum):
    """The crawl's lines are JSON arrays of a kind and a value."""

    BEGAN = "began"  # The folder and the `crawl_id`.
    URL = "url"
    PAGE = "page"
    PROGRESS = "progress"
    LOG = "log"
    ENDED = "ended"
    REFUSED = "refused"  # The message of a `UsageError`.
    BROKE = "broke"  # That of any other `CrawlError`.

    # A warm worker and its pool both write such arrays, and have these too.
    ORDER = "order"  # The options of the worker's next crawl.
    TURN = "turn"  # Asks for a turn at a host, or grants it.
    TURN_ENDED = "turn ended"
