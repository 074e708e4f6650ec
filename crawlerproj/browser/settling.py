"""When a page is done: a judgement on what it shows, awaits and has scheduled."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

_THIN_LETTERS = 200
_SPINNER_LETTERS = 500  # With more text than this, a spinner is only some widget's.
_POLL_AFTER = 2  # Requests for one thing, after which more of them are polling.
_LONGEST_GROWTH = 10.0  # Seconds for a page that has content and keeps adding to it.
_CACHE_BUSTER = re.compile(r"\d{10,}|0\.\d{6,}")


class Sight(NamedTuple):
    """One look at a page, as `scripts/watch.js` gives it."""

    parsed: bool
    letters: int  # Of visible text. Digits are left out, so that a clock changes nothing.
    links: int
    spinner: bool
    timer: float | None  # Seconds until the next timer that doesn't repeat.
    ticker: float | None  # And until the next that does.
    found: bool = True  # Whether `wait_for` matches.

    @property
    def blank(self) -> bool:
        return not (self.letters or self.links) or (
            self.spinner and self.letters < _SPINNER_LETTERS
        )

    @property
    def is_bare(self) -> bool:
        """Blank, and with too little beside any spinner to be worth keeping."""
        return self.blank and self.letters < _THIN_LETTERS


@dataclass(frozen=True)
class _Patience:
    """In seconds. The less a page shows, the more it is given."""

    quiet: float  # With nothing pending.
    timer: float  # The longest that is awaited.
    request: float  # For requests and timers, since the page last changed.


_BLANK = _Patience(quiet=1.0, timer=5.0, request=6.0)
_THIN = _Patience(quiet=0.1, timer=3.0, request=5.0)
_FULL = _Patience(quiet=0.05, timer=1.0, request=3.0)


class Settling:
    """Follows one page. Times are in seconds on any one clock."""

    def __init__(self, now: float) -> None:
        self._pending: dict[Hashable, bool] = {}  # Whether each is a script or a stylesheet.
        self._asked: Counter[str] = Counter()
        self._shapes: set[tuple[int, int]] = set()
        self.restart(now)

    def restart(self, now: float) -> None:
        """Something was done to the page, which may set it off again."""
        self._changed = self._active = now
        self._filled = inf

    def forget_requests(self) -> None:
        """From here on only new requests are awaited, though they may repeat earlier ones."""
        self._pending.clear()
        self._asked.clear()

    @property
    def is_waiting(self) -> bool:
        return bool(self._pending)

    def request_began(self, request: Hashable, what: str, *, is_code: bool) -> None:
        what = _CACHE_BUSTER.sub("", what)
        self._asked[what] += 1
        if self._asked[what] <= _POLL_AFTER:
            self._pending[request] = is_code

    def awaits(self, request: Hashable) -> bool:
        return request in self._pending

    def request_ended(self, request: Hashable, now: float) -> None:
        if request in self._pending:
            self._active = now
            if self._pending.pop(request):  # New code may ask for more, in its own good time.
                self._changed = now

    def is_done(self, sight: Sight, now: float) -> bool:
        # A shape that comes back is a carousel's or a blinking cursor's.
        if (shape := (sight.letters, sight.links)) not in self._shapes:
            self._shapes.add(shape)
            self._changed = self._active = now
        if sight.blank:
            if self._pending or not sight.parsed:
                self._changed = self._active = now
                return False
            patience = _BLANK
            busy = sight.spinner or _within(patience.timer, sight.timer, sight.ticker)
        else:
            self._filled = min(self._filled, now)
            if now - self._filled > _LONGEST_GROWTH:
                return True
            if not sight.parsed:
                return False
            patience = _THIN if sight.letters < _THIN_LETTERS else _FULL
            busy = bool(self._pending) or sight.spinner or _within(patience.timer, sight.timer)
        if busy:
            self._active = now
            return now - self._changed >= patience.request
        return now - self._active >= patience.quiet


def _within(seconds: float, *timers: float | None) -> bool:
    return any(timer is not None and timer <= seconds for timer in timers)
