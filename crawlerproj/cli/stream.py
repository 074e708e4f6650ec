"""`crawlerproj crawl --stream`: each record on standard output, as a line of JSON."""

import sys
from collections.abc import Callable

from crawlerproj.controls import with_controls_escaped
from crawlerproj.engine.ipc.consumer import Consumer
from crawlerproj.engine.ipc.pipe import Outlet
from crawlerproj.errors import StorageError

_LAST_LINE_PATIENCE = 2.0


class StandardOutput(Consumer):
    def __init__(self) -> None:
        self._error: OSError | None = None
        self._outlet = Outlet(sys.stdout.fileno(), self._leave)

    def offer(self, record: bytes, on_taken: Callable[[], None]) -> None:
        self._outlet.send(with_controls_escaped(record) + b"\n", on_taken)

    def close(self) -> None:
        """Raises if it could not be written to, unless its reader just left, as `head` does."""
        # After an interrupt, a reader that still reads should get whole lines.
        self._outlet.flush(_LAST_LINE_PATIENCE)
        if self._error and not isinstance(self._error, BrokenPipeError):
            raise StorageError(f"Can't write to standard output: {self._error.strerror}.")

    def _leave(self, error: OSError) -> None:
        self._error, self.left = error, True
