"""A page's redirects. Each is a link that adds no depth, unless it returns into its own chain."""

from typing import TYPE_CHECKING

from crawlerproj.engine.fetch.cookie_walls import CookieWalls
from crawlerproj.engine.lease_end import Bounce, Finish, LeaseEnd
from crawlerproj.errors import LeftBehind
from crawlerproj.records import MAX_HOPS, Entry, Fate, Lease, Link, Outcome, Reason, failed
from crawlerproj.store.ledger import Source

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_MAX_LAPS = 3  # A site may set a cookie and send the visitor back. A loop keeps doing so.


class Redirects:
    def __init__(self, run: "Run") -> None:
        self._run, self._walls = run, CookieWalls(run)

    async def queue_target(self, lease: Lease, target: Link) -> None:
        if lease.hops < MAX_HOPS:
            await self._run.frontier.add([target], _source(lease))

    async def end_of(self, lease: Lease, fate: Fate, target: Link) -> LeaseEnd:
        """How a lease ends that redirects to a target which has been queued."""
        lease.leads_to = None
        if lease.hops >= MAX_HOPS:
            return _endless(fate, target)
        if not (way := await self.way_from(target.key)):
            raise LeftBehind  # Only `fresh` removes a row.
        end, walls = way[-1], self._walls
        returns = end.id == lease.id
        is_loop = end.fate.reason is Reason.REDIRECT_LOOP
        is_loop |= returns and walls.was_passed(target.key)
        if not (is_loop or lease.stale) and (steps := await walls.steps_of(target.key)):
            return await walls.end_of(lease, fate, target, steps)
        if not returns:
            lease.leads_to = end.id if end.fate.outcome is Outcome.QUEUED else None
            return Finish(fate)
        if lease.laps >= _MAX_LAPS:
            return _endless(fate, target)
        if target.refusal:
            return Finish(target.refusal._replace(status=fate.status))
        if lease.requested and way[1:]:
            await walls.learn([self._run.keys(entry.url) for entry in way[1:]])
        return Bounce(fate, way, target.url, _source(lease)._replace(laps=lease.laps + 1))

    async def way_from(self, key: str) -> list[Entry]:
        """The row of a key, and those that its redirects lead to."""
        way: list[Entry] = []
        while len(way) < MAX_HOPS and (entry := await self._run.ledger.find(key)):
            way.append(entry)
            if entry.fate.outcome is not Outcome.REDIRECTED:
                break
            key = self._run.keys(entry.fate.detail)
        return way


def _source(lease: Lease) -> Source:
    start = lease.requested_url or lease.url
    return Source(lease.depth, lease.id, start, lease.hops + 1, lease.laps)


def _endless(fate: Fate, target: Link) -> Finish:
    return Finish(failed(Reason.REDIRECT_LOOP, f"still redirecting, to {target.url}", fate.status))
