"""Brings out the rest of a page that has settled, by scrolling it and by pressing `click` again."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, NamedTuple

from crawlerproj.browser.settling import Settling, Sight
from crawlerproj.options import Options

_QUIET = 0.05  # With nothing pending. Seconds, as are the rest.
_LONGEST_TIMER = 3.0
_LONGEST_TICK = 0.5  # An interval as short as this may be what watches the scroll position.
_LONGEST_SPIN = 3.0
_LONGEST_WAIT = 10.0  # For anything to come.
_LONGEST_TAIL = 2.0  # For more, once something has.


class Controls(NamedTuple):
    """What `Growth` may do with a tab."""

    look: Callable[[], Awaitable[Sight]]
    begin: Callable[[], Awaitable[None]]  # Sets aside what the page was doing before our move.
    press: Callable[[], Awaitable[bool]]  # False if there is nothing to press.
    scroller: Callable[[str], Awaitable[Any]]  # Calls a function of `scripts/scroll.js`.
    failure: Callable[[], str]  # A request to the page's host that has failed since `begin`.


class _OutOfTime(Exception):
    pass


class Growth:
    """Follows one page, until it stops growing or meets a limit."""

    def __init__(
        self, options: Options, controls: Controls, settling: Settling, deadline: float
    ) -> None:
        self._options, self._tab, self._settling = options, controls, settling
        self._deadline = deadline
        self._size: tuple[int, ...] = ()  # The most yet of letters, links and height.
        self._letters = 0
        self._has_grown = False
        self._failure = ""

    async def exhaust(self) -> str:
        """Says why the page may have more than it now shows. Empty if it has stopped growing."""
        options, scrolls = self._options, 0
        try:
            while True:
                while options.click and options.click_repeat and await self._press():
                    pass
                if scrolls == options.scroll:
                    if scrolls:
                        return f"still growing at the limit of `scroll` ({scrolls})"
                    break
                if not await self._scroll_to_end():
                    break
                scrolls += 1
        except _OutOfTime:
            return "still growing as `timeout` ran out" if self._has_grown else ""
        return self._failure and f"stopped growing after {self._failure}"

    async def _press(self) -> bool:
        await self._begin()
        letters = self._letters
        if not await self._tab.press():
            return False
        if await self._grows():
            return True
        # "Show more" has become "Show less".
        if self._letters < letters and await self._tab.press():
            await self._grows()
        return False

    async def _scroll_to_end(self) -> bool:
        if not await self._tab.scroller("notices"):
            return False
        grew, place = False, "midway"
        while place in ("midway", "rewound"):
            await self._begin()
            if place != "rewound":
                await self._tab.scroller("advance")
            grew = await self._grows()
            place = await self._tab.scroller("review")
            self._has_grown |= place != "end"
        return grew or place == "refilled"

    async def _begin(self) -> None:
        if not self._size:
            await self._measure(await self._tab.look())
        await self._tab.begin()

    async def _grows(self) -> bool:
        """Waits for the page's answer to a move, and says whether that was more content."""
        began = active = monotonic()
        grew, give_up, first = False, began + _LONGEST_WAIT, True
        while True:
            now, sight = monotonic(), await self._tab.look()
            if first and sight.ticker is not None and sight.ticker <= _LONGEST_TICK:
                active += max(sight.ticker, 0)
            first = False
            if await self._measure(sight):
                grew = self._has_grown = True
                active, give_up = now, min(give_up, now + _LONGEST_TAIL)
            if now > self._deadline:
                raise _OutOfTime
            # Once it has grown, a spinner or a distant timer is for the next move.
            timer = sight.timer is not None and sight.timer <= (
                _LONGEST_TICK if grew else _LONGEST_TIMER
            )
            spins = sight.spinner and not grew and now - began < _LONGEST_SPIN
            if self._settling.is_waiting or timer or spins:
                active = max(active, now)
            if now - active >= _QUIET or now > give_up:
                break
            await asyncio.sleep(max(_QUIET, (now - began) / 10))
        unanswered = "a request with no answer" * (self._has_grown and self._settling.is_waiting)
        self._failure = "" if grew else self._tab.failure() or unanswered or self._failure
        return grew

    async def _measure(self, sight: Sight) -> bool:
        """Whether the page is larger in any way than it has been."""
        size = (sight.letters, sight.links, await self._tab.scroller("height"))
        before, self._letters = self._size or size, sight.letters
        self._size = tuple(map(max, size, before))
        return self._size != before
