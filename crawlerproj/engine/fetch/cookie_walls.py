"""Gets through cookie walls: redirects by which a site gives a visitor its cookie.

Each process needs the cookie for itself, so a wall that was passed before a resume is passed again.
"""

import time
from typing import TYPE_CHECKING, NamedTuple

from crawlerproj.engine.fetch.fetcher import Attempt, follow_redirects
from crawlerproj.engine.lease_end import Finish, LeaseEnd, Leave, Resend
from crawlerproj.records import Fate, Lease, Link, Reason, failed
from crawlerproj.results.explain import in_words

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_WALLS = "gates"  # The topic of their memos.
_MOST_TRIES = 3  # A cookie may expire between the wall and the page.
_MOST_STEPS = 5
_BYTES_WANTED = 1024  # Only the headers matter.
_FAILURE_LASTS = 60.0  # Seconds.


class _Passage(NamedTuple):
    at: float
    gave_cookie: bool = True
    failure: Fate | None = None

    def is_news_to(self, lease: Lease) -> bool:
        return self.at + _FAILURE_LASTS * bool(self.failure) > lease.sent_at


class CookieWalls:
    def __init__(self, run: "Run") -> None:
        self._run = run
        self._passages: dict[str, _Passage] = {}  # The last through each, by its first step's key.

    def was_passed(self, key: str) -> bool:
        return key in self._passages

    async def learn(self, steps: list[str]) -> None:
        """Remembers keys that have just led a visitor back to the page that it came from."""
        self._passages[steps[0]] = _Passage(time.monotonic())
        await self._run.memos.keep(_WALLS, steps[0], {"run": self._run.info.id, "steps": steps})

    async def steps_of(self, key: str) -> list[str]:
        """The keys of the wall that begins at a key. Empty if none does."""
        run, mode = self._run, self._run.options.cache
        wall = None if mode == "offline" else await run.memos.recall(_WALLS, key)
        # Under `reuse` the loop that showed it is not gone round again.
        return wall["steps"] if wall and (wall["run"] == run.info.id or mode == "reuse") else []

    async def end_of(self, lease: Lease, fate: Fate, wall: Link, steps: list[str]) -> LeaseEnd:
        """Gets a new cookie, with which the page is asked for again, or else gives its fate."""
        passage = self._passages.get(wall.key)
        if passage and lease.wall_tries >= (_MOST_TRIES if passage.gave_cookie else 1):
            # With the cookie in hand, this is a plain redirect that happens to go there.
            return _finish(
                lease, fate if passage.gave_cookie else _shut(wall, "that sets no cookie")
            )
        if not (passage and passage.is_news_to(lease)):
            passage = await self._run.frontier.unless_stopped(self._pass(lease, wall, steps))
            if passage is None:
                return Leave()
            self._passages[wall.key] = passage
        return _finish(lease, passage.failure) if passage.failure else Resend()

    async def _pass(self, lease: Lease, wall: Link, steps: list[str]) -> _Passage:
        run, gave_cookie = self._run, False

        async def get(url: str) -> Attempt:
            nonlocal gave_cookie
            if refusal := await run.auxiliary.refusal(url):
                return Attempt(0.0, None, refusal)
            await run.ledger.count_fetch(lease.id)
            attempt = await run.auxiliary.get(url, _BYTES_WANTED)
            gave_cookie |= bool(attempt.response and "Set-Cookie" in attempt.response.headers)
            return attempt

        async def is_step(url: str) -> bool:
            """Tells a step, which may have a new token each time, from the page behind the wall."""
            key = run.keys(url)
            return key in steps or not (run.scope.refusal(url, 1) or await run.ledger.find(key))

        fate = (await follow_redirects(wall.url, get, _MOST_STEPS - 1, is_step)).fate
        if fate is None:
            return _Passage(time.monotonic(), gave_cookie)
        failure = fate if fate.reason is Reason.BUDGET else _shut(wall, in_words(fate))
        return _Passage(time.monotonic(), False, failure)


def _finish(lease: Lease, fate: Fate) -> Finish:
    lease.answer = None  # What the page last said stays stored.
    return Finish(fate)


def _shut(wall: Link, cause: str) -> Fate:
    return failed(Reason.REDIRECT_LOOP, f"still redirecting, to {wall.url}: {cause}")
