"""A background chore that outlasts its own faults."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable

logger = logging.getLogger("crawlerproj.service")


async def run_periodically(
    step: Callable[[], Awaitable[object]], every: float, wake: asyncio.Event | None = None
) -> None:
    wake = wake or asyncio.Event()
    while True:
        wake.clear()
        try:
            await step()
        except Exception:  # Such as a full disk, which may pass.
            logger.exception("A background task failed, and will be tried again.")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(every):
                await wake.wait()
