"""Looks up many host names at once, and remembers the answers."""

import asyncio
import contextlib
import socket
import sys
import threading
import time
from typing import NamedTuple

from crawlerproj.engine.limits import limit_behind, socket_shares
from crawlerproj.rules.retries import backoff

SHORTAGE_PATIENCE = 10.0  # Seconds in which the machine allows nothing, before the run stops.
SHORTAGE_PAUSE = 0.2
_ANSWER_LASTS, _FAILURE_LASTS = 300.0, 30.0
_STACK_BYTES = 512 * 1024  # The default of 8 MiB, for each look-up, would exhaust `ulimit -v`.
# On Windows the flag hides localhost from a machine that is offline.
_FLAGS = 0 if sys.platform == "win32" else socket.AI_ADDRCONFIG


class Address(NamedTuple):
    family: socket.AddressFamily
    ip: str


class _Answer(NamedTuple):
    addresses: list[Address]  # Empty if the name has none.
    expires: float


class LookUps:
    """Calls `getaddrinfo` in daemon threads, as a call can't be cancelled and may hang.

    The event loop's own runs two at a time under uvloop, and the process waits for it to exit.
    """

    def __init__(self, timeout: float = 30.0, retries: int = 0) -> None:
        """`timeout` runs only while a look-up has its thread."""
        self._timeout, self._retries = timeout, retries
        self._slots = asyncio.Semaphore(socket_shares().look_ups)
        self._answers: dict[str, _Answer] = {}
        self._pending: dict[str, asyncio.Task[list[Address]]] = {}
        self._threads = 0

    def has_answer(self, hostname: str) -> bool:
        """Whether `addresses` would return at once."""
        return hostname in self._answers

    def has_failed(self, hostname: str) -> bool:
        return hostname in self._answers and not self._answers[hostname].addresses

    async def addresses(self, hostname: str) -> list[Address]:
        """A name's addresses, if it has any. An old answer serves while it is being renewed."""
        known = self._answers.get(hostname)
        if hostname not in self._pending and not (known and time.monotonic() < known.expires):
            task = self._pending[hostname] = asyncio.create_task(self._renew(hostname))
            task.add_done_callback(lambda _: self._forget(hostname))
        return known.addresses if known else await asyncio.shield(self._pending[hostname])

    def cancel(self) -> None:
        """Gives up the look-ups under way. Their threads end with the process."""
        for task in self._pending.values():
            task.cancel()

    def _forget(self, hostname: str) -> None:
        task = self._pending.pop(hostname)
        if not task.cancelled():
            task.exception()  # Whoever waited has it. Nobody waits for a renewal.

    async def _renew(self, hostname: str) -> list[Address]:
        found = await self._with_retries(hostname)
        expires = time.monotonic() + (_ANSWER_LASTS if found else _FAILURE_LASTS)
        if not found and hostname in self._answers:  # A name server's bad minute closes no host.
            found = self._answers[hostname].addresses
        self._answers[hostname] = _Answer(found, expires)
        return found

    async def _with_retries(self, hostname: str) -> list[Address]:
        tries, stuck_for = 0, 0.0
        while True:
            try:
                return await self._in_thread(hostname)
            except (OSError, UnicodeError, RuntimeError) as error:
                if limit := limit_behind(error):
                    # A look-up that ends gives back what this one lacks.
                    stuck_for = 0.0 if self._threads else stuck_for + SHORTAGE_PAUSE
                    if stuck_for > SHORTAGE_PATIENCE:
                        raise limit from None
                    await asyncio.sleep(SHORTAGE_PAUSE)
                    continue
                tries += 1
                is_transient = getattr(error, "errno", None) == socket.EAI_AGAIN
                if not is_transient or tries > self._retries:
                    return []
                await asyncio.sleep(backoff(tries))

    async def _in_thread(self, hostname: str) -> list[Address]:
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[list[Address] | Exception] = loop.create_future()

        def end(result: list[Address] | Exception) -> None:
            self._threads -= 1
            self._slots.release()
            if not outcome.done():
                outcome.set_result(result)

        def work() -> None:
            result = _ask_system(hostname)
            with contextlib.suppress(RuntimeError):  # The crawl is over, and its loop closed.
                loop.call_soon_threadsafe(end, result)

        await self._slots.acquire()
        self._threads += 1
        usual = threading.stack_size(_STACK_BYTES)
        try:
            threading.Thread(target=work, name=f"look-up of {hostname}", daemon=True).start()
        except RuntimeError as error:
            end(error)
        finally:
            threading.stack_size(usual)
        result = await asyncio.wait_for(outcome, self._timeout)
        if isinstance(result, Exception):
            raise result
        return result


def _ask_system(hostname: str) -> list[Address] | Exception:
    try:
        try:
            found = socket.getaddrinfo(hostname, 0, type=socket.SOCK_STREAM, flags=_FLAGS)
        except socket.gaierror:
            socket.socket().close()  # Out of files, glibc says that the name is unknown.
            raise
        return [
            Address(family, f"{ip!s}%{rest[-1]!s}" if len(rest) == 3 and rest[-1] else str(ip))
            for family, _, _, _, (ip, *rest) in found  # The last of IPv6's is its interface.
        ]
    except Exception as error:
        return error
