"""Which failures are transient, and how long to wait before another try."""

import time
from email.utils import mktime_tz, parsedate_tz

from crawlerproj.records import Fate, Reason

MAX_RETRY_AFTER = 600.0
_MAX_BACKOFF = 30.0
_TRANSIENT_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})


def is_transient(fate: Fate) -> bool:
    if fate.reason is Reason.HTTP_ERROR:
        return fate.status in _TRANSIENT_STATUSES
    return fate.reason in (Reason.TIMEOUT, Reason.CONNECTION)


def backoff(tries: int) -> float:
    """Seconds to wait after so many tries."""
    return min(0.5 * 3.0 ** min(tries - 1, 8), _MAX_BACKOFF)


def retry_after(header: str, now: float | None = None) -> float:
    """The seconds that a `Retry-After` header asks for; 0 if it can't be read."""
    text = header.strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return float(text)
    try:
        date = parsedate_tz(text)
        seconds = mktime_tz(date) - (time.time() if now is None else now) if date else 0.0
    except (ValueError, OverflowError):
        return 0.0
    return max(seconds, 0.0)
