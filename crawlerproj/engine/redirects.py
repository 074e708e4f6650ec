"""A redirect is a link that adds no depth, unless it comes back into its own chain."""

import contextlib
import math
import time

from scrapy.crawler import Crawler

from crawlerproj.engine.errands import Errands
from crawlerproj.engine.run import Run
from crawlerproj.records import MAX_HOPS, Entry, Fate, Lease, Link, Outcome, Reason, failed
from crawlerproj.store.ledger import Outdated, Source

_MAX_LAPS = 3  # A site may set a cookie and send the visitor back. A loop keeps doing so.
_GATE_BYTES = 1024  # Only its headers matter.


class Redirects:
    """A gate is a URL that has sent a visitor back. Each process needs its cookie for itself."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._run, self._frontier = run, run.frontier
        self._errands = Errands(crawler, run)
        self._passed_at: dict[int, float] = {}  # By the gate's row.

    async def follow(self, lease: Lease, fate: Fate, link: Link) -> None:
        """Queues where `lease` redirects to, and ends it."""
        if lease.hops >= MAX_HOPS:
            return await self._give_up(lease, fate, link)
        start = lease.requested_url or lease.url
        source = Source(lease.depth, lease.id, start, lease.hops + 1, lease.laps)
        await self._frontier.add([link], source)
        while True:
            with contextlib.suppress(Outdated):
                return await self._end(lease, fate, link, source)

    async def _end(self, lease: Lease, fate: Fate, link: Link, source: Source) -> None:
        way = await self._way_from(link.key)
        returns, to_gate = way[-1].id == lease.id, _up_to_gate(way)
        is_open = not returns and way[-1].fate.outcome is Outcome.QUEUED
        lease.leads_to = way[-1].id if is_open and not to_gate else None
        if not returns and to_gate and lease.laps < _MAX_LAPS:
            await self._come_again(lease, fate, to_gate, source)
        elif not returns:
            await self._frontier.finish(lease, fate)
        elif lease.laps >= _MAX_LAPS:
            await self._give_up(lease, fate, link)
        elif link.refusal:
            await self._frontier.finish(lease, link.refusal._replace(status=fate.status))
        else:
            if lease.requested:
                self._passed_at[lease.id] = time.monotonic()
            await self._bounce(lease, fate, way, link.url, source)

    async def _come_again(self, lease: Lease, fate: Fate, way: list[Entry], source: Source) -> None:
        """It left without the gate's cookie, or it is a plain redirect that happens to go there."""
        has_cookie: bool | Fate | None = self._passed_at.get(way[-1].id, -math.inf) > lease.sent_at
        if lease.requested and not has_cookie:
            has_cookie = await self._frontier.unless_stopped(self._pass(way))
        if isinstance(has_cookie, Fate):
            await self._frontier.finish(lease, has_cookie)
        elif self._frontier.stopped:
            return
        elif has_cookie or not lease.laps:
            await self._bounce(lease, fate, [], lease.url, source)
        else:
            await self._frontier.finish(lease, fate)

    async def _pass(self, way: list[Entry]) -> bool | Fate:
        """Whether going that way once more has brought a cookie."""
        has_cookie = False
        for entry in way:
            if refusal := await self._errands.refusal(entry.url):
                return refusal
            await self._run.ledger.count_fetch(entry.id)
            if isinstance(answer := await self._errands.fetch(entry.url, _GATE_BYTES), Fate):
                return answer._replace(detail=f"{answer.detail} at {entry.url}".lstrip())
            has_cookie |= "Set-Cookie" in answer.headers
        if has_cookie:
            self._passed_at[way[-1].id] = time.monotonic()
        return has_cookie

    async def _bounce(
        self, lease: Lease, fate: Fate, loop: list[Entry], url: str, source: Source
    ) -> None:
        frontier, again = self._frontier, source._replace(laps=lease.laps + 1)
        queued = await frontier.ledger.bounce(lease, fate, loop, url, again)
        if queued:
            frontier.tally.bounced(len(queued))
        for host, depth in queued:
            await frontier.note_queued(host, depth, 1)
        frontier.release(lease)

    async def _give_up(self, lease: Lease, fate: Fate, link: Link) -> None:
        detail = f"still redirecting, to {link.url}"
        await self._frontier.finish(lease, failed(Reason.REDIRECT_LOOP, detail, fate.status))

    async def _way_from(self, key: str) -> list[Entry]:
        """That row, and those that its redirects lead to."""
        way: list[Entry] = []
        while len(way) < MAX_HOPS and (entry := await self._run.ledger.find(key)):
            way.append(entry)
            if entry.fate.outcome is not Outcome.REDIRECTED:
                break
            key = self._run.keys(entry.fate.detail)
        return way


def _up_to_gate(way: list[Entry]) -> list[Entry]:
    for length, entry in enumerate(way, 1):
        if entry.laps and entry.fate.outcome is Outcome.REDIRECTED:
            return way[:length]
    return []
