"""Runs the service's periodic background tasks."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable

logger = logging.getLogger("crawlerproj.service")


async def run_periodically(
    step: Callable[[], Awaitable[object]], every: float, wake: asyncio.Event | None = None
) -> None:
    """Calls `step` at an interval in seconds, or sooner on `wake`. Errors are logged."""
    wake = wake or asyncio.Event()
    while True:
        wake.clear()
        try:
            await step()
        except Exception:  # Such as a full disk, which may be transient.
            logger.exception("A background task failed, and will be tried again.")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(every):
                await wake.wait()
