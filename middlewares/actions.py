"""Keeps the crawl from opening links that would change something, such as "Log out"."""

from crawlerproj.engine.lease_end import Finish, LeaseEnd
from crawlerproj.records import Lease, Visit

from .base import VisitMiddleware


class ActionMiddleware(VisitMiddleware):
    filter_name = "actions"

    async def process_visit(self, visit: Visit) -> None:
        """Refuses links while their text is known, and before any can be sampled as a view."""
        actions = self.run.fetcher.session.actions
        for link in visit.links:
            if (actions.has_session or "?" in link.url) and not link.refusal:
                label = visit.labels.get(link.url, "")
                link.refusal = actions.refusal(link.url, label, visit.lease.url)

    async def filter(self, lease: Lease) -> LeaseEnd | None:
        """Refuses what came another way: by a redirect, from a sitemap, or before a resume."""
        actions = self.run.fetcher.session.actions
        if lease.depth == 0 and not lease.hops:
            return None
        refusal = actions.refusal(lease.url, source=lease.parent)
        if refusal is None:
            return None
        # A seed that is an action was asked for, and may redirect to another spelling of itself.
        if lease.depth == 0 and actions.refusal(lease.requested_url or lease.url) == refusal:
            return None
        return Finish(refusal)
