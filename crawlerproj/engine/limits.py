"""The machine's own limits: how open files are shared out, and which errors say that one is hit."""

import asyncio
import contextlib
import errno
import functools
import mmap
import os
import socket
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from crawlerproj.errors import CrawlError

_FILES_WANTED = 10_240  # The most that macOS grants. Its default is 256, and Linux's 1,024.
_FILES_ON_WINDOWS = 512  # All that its selector can watch.
_OTHER_FILES = 64  # The ledger, the output, modules being imported and pipes to other processes.
_MOST_LOOK_UPS, _MOST_IDLE = 256, 512
_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
_RESERVE_BYTES = 24 * 2**20
_M_ARENA_MAX = -8  # From glibc's malloc.h.


class LimitReached(CrawlError):
    """The machine has run out of something. That is no host's fault, and the run can be resumed."""


class OutOfMemory(LimitReached):
    def __init__(self, detail: str = "") -> None:
        super().__init__(
            f"The crawl ran out of memory{detail and ' '}{detail}. "
            "Give it more, or lower `max_bytes` or `workers`."
        )


class SocketShares(NamedTuple):
    """How many sockets each use may have open at once."""

    requests: int  # Twice: as many slow requests for robots.txt may be out besides.
    look_ups: int
    idle: int


@functools.cache
def socket_shares() -> SocketShares:
    """Raises the limit on open files as far as is useful and allowed, and shares it out."""
    files = _raise_file_limit()
    tenth = max(files - _OTHER_FILES, files // 4, 10) / 10
    return SocketShares(
        int(3 * tenth), min(int(2 * tenth), _MOST_LOOK_UPS), min(int(2 * tenth), _MOST_IDLE)
    )


def _raise_file_limit() -> int:
    if sys.platform == "win32":
        return _FILES_ON_WINDOWS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return _FILES_WANTED
    wanted = _FILES_WANTED if hard == resource.RLIM_INFINITY else min(_FILES_WANTED, hard)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def shortage_in(error: BaseException) -> int | None:
    """The errno behind an error, if it says that the system lacks files or buffers just now."""
    for cause in _causes(error):
        if isinstance(cause, socket.gaierror):  # Its numbers are not errnos.
            return errno.ENOMEM if cause.errno == socket.EAI_MEMORY else None
        if isinstance(cause, OSError):
            # The errors of a host's several addresses come as one message, with no number.
            merged = str(cause) if str(cause).startswith("Multiple exceptions") else ""
            for number in _SHORTAGES:
                if cause.errno == number or f"[Errno {number}]" in merged:
                    return number
    return None


def limit_behind(error: BaseException) -> LimitReached | None:
    """What to tell the user, if one of the machine's limits has caused an error."""
    for cause in _causes(error):
        if isinstance(cause, LimitReached):
            return cause
        if isinstance(cause, MemoryError):
            return OutOfMemory()
        if isinstance(cause, RuntimeError) and "can't start new thread" in str(cause):
            return OutOfMemory("or of threads")
    number = shortage_in(error)
    if number is None:
        return None
    if number == errno.ENOMEM:
        return OutOfMemory()
    advice = " Raise `ulimit -n`." if number == errno.EMFILE else ""
    return LimitReached(f"This machine can't open a file or socket: {os.strerror(number)}.{advice}")


def on_lost_limit(stop: Callable[[LimitReached], None]) -> None:
    """Calls `stop` when a callback of the event loop hits a limit, which would only be logged."""
    loop = asyncio.get_running_loop()
    earlier = loop.get_exception_handler()

    def handle(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if "exception" in context and (limit := limit_behind(context["exception"])):
            stop(limit)
        elif earlier:
            earlier(loop, context)
        else:
            loop.default_exception_handler(context)

    loop.set_exception_handler(handle)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__


class MemoryReserve:
    """Address space that is set aside, so that a run that has used up the rest can still end."""

    def __init__(self) -> None:
        self._space: mmap.mmap | None = None
        if _is_address_space_capped():
            _share_one_heap()
            with contextlib.suppress(OSError):
                self._space = mmap.mmap(-1, _RESERVE_BYTES)

    def release(self) -> None:
        if self._space is not None:
            self._space.close()


def _is_address_space_capped() -> bool:
    if sys.platform != "linux":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def _share_one_heap() -> None:
    """Keeps glibc from taking 64 MiB of address space for each thread that looks up a name."""
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
