"""A redirect is a link that adds no depth, unless it comes back into its own chain."""

from crawlerproj.engine.frontier import Frontier
from crawlerproj.records import Entry, Fate, Lease, Link, Outcome, Reason, failed
from crawlerproj.store.ledger import Ledger, Source
from crawlerproj.urls import PageKeys, host_of

MAX_HOPS = 20
_MAX_LAPS = 3  # A site may set a cookie and send the visitor back. A loop keeps doing so.


async def follow(frontier: Frontier, keys: PageKeys, lease: Lease, fate: Fate, link: Link) -> None:
    """Queues where `lease` redirects to, and ends it."""
    start = lease.requested_url or lease.url
    source = Source(lease.depth, lease.id, start, lease.hops + 1, lease.laps)
    earlier = await _in_own_chain(frontier.ledger, keys, lease, link.key)
    if lease.hops >= MAX_HOPS or (earlier and lease.laps >= _MAX_LAPS):
        detail = f"still redirecting, to {link.url}"
        await frontier.finish(lease, failed(Reason.REDIRECT_LOOP, detail, fate.status))
    elif earlier is None:
        await frontier.add([link], source)
        await frontier.finish(lease, fate)
    elif link.refusal:
        await frontier.finish(lease, link.refusal._replace(status=fate.status))
    else:
        again = source._replace(laps=lease.laps + 1)
        await frontier.ledger.bounce(lease, fate, earlier.id, link.url, again)
        await frontier.note_queued(host_of(link.url), earlier.depth, 1)
        frontier.release(lease)


async def _in_own_chain(ledger: Ledger, keys: PageKeys, lease: Lease, key: str) -> Entry | None:
    """The entry for `key`, if it is the lease's own or its redirects lead to the lease."""
    first = entry = await ledger.find(key)
    for _ in range(MAX_HOPS):
        if entry is None or entry.id == lease.id:
            return entry and first
        if entry.fate.outcome is not Outcome.REDIRECTED:
            break
        entry = await ledger.find(keys(entry.fate.detail))
    return None
