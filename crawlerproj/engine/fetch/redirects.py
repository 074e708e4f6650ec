"""A redirect is a link that adds no depth, unless it comes back into its own chain."""

import contextlib

from scrapy.crawler import Crawler

from crawlerproj.engine.fetch.cookie_walls import CookieWalls
from crawlerproj.engine.run import Run
from crawlerproj.errors import LeftBehind
from crawlerproj.records import MAX_HOPS, Entry, Fate, Lease, Link, Outcome, Reason, failed
from crawlerproj.store.ledger import Outdated, Source

_MAX_LAPS = 3  # A site may set a cookie and send the visitor back. A loop keeps doing so.


class Redirects:
    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._run, self._frontier = run, run.frontier
        self._gates = CookieWalls(crawler, run)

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
        lease.leads_to = None
        if not (way := await self._way_from(link.key)):
            raise LeftBehind  # Only `fresh` removes a row.
        end, gates = way[-1], self._gates
        returns = end.id == lease.id
        is_loop = (
            returns and gates.was_passed(link.key)
        ) or end.fate.reason is Reason.REDIRECT_LOOP
        if not (is_loop or lease.stale) and (steps := await gates.steps_of(link.key)):
            await gates.get_through(lease, fate, link, steps)
        elif not returns:
            lease.leads_to = end.id if end.fate.outcome is Outcome.QUEUED else None
            await self._frontier.finish(lease, fate)
        elif lease.laps >= _MAX_LAPS:
            await self._give_up(lease, fate, link)
        elif link.refusal:
            await self._frontier.finish(lease, link.refusal._replace(status=fate.status))
        else:
            await self._go_round(lease, fate, way, link, source._replace(laps=lease.laps + 1))

    async def _go_round(
        self, lease: Lease, fate: Fate, loop: list[Entry], link: Link, source: Source
    ) -> None:
        frontier = self._frontier
        if lease.requested and loop[1:]:
            await self._gates.learn([self._run.keys(entry.url) for entry in loop[1:]])
        queued = await frontier.ledger.bounce(lease, fate, loop, link.url, source)
        if queued:
            frontier.stats.bounced(len(queued))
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
