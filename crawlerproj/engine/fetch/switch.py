"""Says whether requests may go out, and cuts short those under way when they may not."""

from collections.abc import Callable


class RequestSwitch:
    """Goes off when the crawl of pages stops, and on again for files and link checks."""

    def __init__(self) -> None:
        self.is_on = True
        self._when_off: list[Callable[[], None]] = []

    def when_off(self, callback: Callable[[], None]) -> None:
        self._when_off.append(callback)

    def turn_on(self) -> None:
        self.is_on = True

    def turn_off(self) -> None:
        self.is_on = False
        for callback in self._when_off:
            callback()
