"""Writes to a pipe from a thread, so that a slow reader never holds up the event loop."""

import os
import select
import threading
from collections.abc import Callable
from queue import SimpleQueue

_MOST_AT_ONCE = 256


class Outlet:
    def __init__(self, descriptor: int, on_broken: Callable[[OSError], None]) -> None:
        self._descriptor, self._on_broken = descriptor, on_broken
        self._queue: SimpleQueue[tuple[bytes, Callable[[], None] | None]] = SimpleQueue()
        self._broken = False
        threading.Thread(target=self._write_for_ever, daemon=True).start()

    @property
    def is_behind(self) -> bool:
        return not self._queue.empty()

    def send(self, data: bytes, on_written: Callable[[], None] | None = None) -> None:
        if not self._broken:
            self._queue.put((data, on_written))

    def flush(self, timeout: float | None = None) -> None:
        """Waits until all that was sent is written, or never can be."""
        done = threading.Event()
        self.send(b"", done.set)
        waited = 0.0
        while not (self._broken or done.wait(0.05) or (timeout and waited >= timeout)):
            waited += 0.05

    def _write_for_ever(self) -> None:
        try:
            while True:
                # In batches, since each write costs a wait for the interpreter's lock.
                batch = [self._queue.get()]
                while self.is_behind and len(batch) < _MOST_AT_ONCE:
                    batch.append(self._queue.get())
                self._write(b"".join(data for data, _ in batch))
                for _, on_written in batch:
                    if on_written:
                        on_written()
        except OSError as error:
            self._on_broken(error)
            self._broken = True

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self._descriptor, rest) :]
            except BlockingIOError:  # Whoever shares the pipe may have made it non-blocking.
                select.select([], [self._descriptor], [])
