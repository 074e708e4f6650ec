"""What the user is told while a crawl runs."""

import logging

logger = logging.getLogger("crawlerproj")

_LONG_WAIT = 5.0


def announce_wait(host: str, seconds: float, cause: str) -> None:
    """A long silence would pass for a hang."""
    if seconds >= _LONG_WAIT:
        logger.warning("Waiting %.0f s for %s (%s).", seconds, host, cause)
