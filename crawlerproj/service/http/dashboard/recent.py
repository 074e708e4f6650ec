"""A small store in memory for what the dashboard needs again a moment later."""

import time
from typing import Generic, TypeVar

T = TypeVar("T")

_MAX_ENTRIES = 4096


class Recent(Generic[T]):
    """Keeps each value for some seconds. When it is full, the oldest goes."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._entries: dict[str, tuple[float, T]] = {}

    def get(self, name: str) -> T | None:
        self._drop_old()
        return self._entries[name][1] if name in self._entries else None

    def put(self, name: str, value: T) -> None:
        self.forget(name)
        self._entries[name] = time.monotonic() + self._seconds, value
        self._drop_old()

    def forget(self, name: str) -> None:
        self._entries.pop(name, None)

    def _drop_old(self) -> None:
        while self._entries:
            name, (until, _) = next(iter(self._entries.items()))
            if until > time.monotonic() and len(self._entries) <= _MAX_ENTRIES:
                return
            self.forget(name)
