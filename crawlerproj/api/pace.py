"""Keeps each host's pace over the requests of several crawls."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field


@dataclass
class _Host:
    line: asyncio.Lock = field(default_factory=asyncio.Lock)  # First come, first served.
    request_ended: asyncio.Event = field(default_factory=asyncio.Event)
    users: int = 0  # Requests that wait or are under way.
    under_way: int = 0
    last_sent: float = -math.inf
    quiet_until: float = -math.inf


class SharedPace:
    """Gives requests their turns, host by host."""

    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = {}

    @contextlib.asynccontextmanager
    async def turn(self, name: str, gap: float, slots: int) -> AsyncIterator[None]:
        """Holds one of `slots` places at a host. No other turn begins within `gap` seconds."""
        self._forget_quiet_hosts()
        host = self._hosts.setdefault(name, _Host())
        host.users += 1
        try:
            async with host.line:
                while host.under_way >= slots:
                    host.request_ended.clear()
                    await host.request_ended.wait()
                while (wait := max(host.last_sent + gap, host.quiet_until) - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                host.last_sent = time.monotonic()
                host.quiet_until = host.last_sent + gap
            host.under_way += 1
            try:
                yield
            finally:
                host.under_way -= 1
                host.request_ended.set()
        finally:
            host.users -= 1

    def pause(self, name: str, seconds: float) -> None:
        """Begins no turn at a host for that long."""
        host = self._hosts.setdefault(name, _Host())
        host.quiet_until = max(host.quiet_until, time.monotonic() + seconds)

    def _forget_quiet_hosts(self) -> None:
        now = time.monotonic()
        self._hosts = {k: it for k, it in self._hosts.items() if it.users or it.quiet_until > now}
