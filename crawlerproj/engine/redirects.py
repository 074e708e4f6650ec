"""A redirect is a link that adds no depth, unless it comes back into its own chain."""

from crawlerproj.engine.frontier import Frontier
from crawlerproj.records import Entry, Fate, Lease, Link, Outcome, Reason, failed
from crawlerproj.store.ledger import Ledger, Source
from crawlerproj.urls import PageKeys

MAX_HOPS = 20
_MAX_LAPS = 3  # A site may set a cookie and send the visitor back. A loop keeps doing so.


async def follow(frontier: Frontier, keys: PageKeys, lease: Lease, fate: Fate, link: Link) -> None:
    """Queues where `lease` redirects to, and ends it."""
    start = lease.requested_url or lease.url
    source = Source(lease.depth, lease.id, start, lease.hops + 1, lease.laps)
    known = await frontier.ledger.find(link.key)
    returns = await _leads_to(frontier.ledger, keys, known, lease)
    if lease.hops >= MAX_HOPS or (returns and lease.laps >= _MAX_LAPS):
        detail = f"still redirecting, to {link.url}"
        await frontier.finish(lease, failed(Reason.REDIRECT_LOOP, detail, fate.status))
    elif returns and link.refusal:
        await frontier.finish(lease, link.refusal._replace(status=fate.status))
    elif known and returns:
        await _bounce(frontier, lease, fate, known.id, link.url, source)
    elif known and known.laps and known.fate.outcome is Outcome.REDIRECTED and not lease.laps:
        # This request left before that page had set its cookie.
        await _bounce(frontier, lease, fate, lease.id, lease.url, source)
    else:
        await frontier.add([link], source)
        await frontier.finish(lease, fate)


async def _bounce(
    frontier: Frontier, lease: Lease, fate: Fate, entry: int, url: str, source: Source
) -> None:
    again = source._replace(laps=lease.laps + 1)
    queued = await frontier.ledger.bounce(lease, fate, entry, url, again)
    if queued:
        frontier.tally.bounced(len(queued))
    for host, depth in queued:
        await frontier.note_queued(host, depth, 1)
    frontier.release(lease)


async def _leads_to(ledger: Ledger, keys: PageKeys, entry: Entry | None, lease: Lease) -> bool:
    """Whether `entry` is the lease's own, or its redirects lead to the lease."""
    for _ in range(MAX_HOPS):
        if entry is None or entry.id == lease.id:
            return entry is not None
        if entry.fate.outcome is not Outcome.REDIRECTED:
            break
        entry = await ledger.find(keys(entry.fate.detail))
    return False
