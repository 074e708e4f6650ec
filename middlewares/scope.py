"""Refuses the links that lead out of scope, each with its reason."""

from itertools import groupby

from crawlerproj.records import Visit
from crawlerproj.urls import host_of

from .base import VisitMiddleware


class ScopeMiddleware(VisitMiddleware):
    async def process_visit(self, visit: Visit) -> None:
        scope, depth = self.run.scope, visit.lease.depth
        # Another worker may have followed a seed's redirect to this host.
        if self.run.coordinator.is_shared and scope.adopt(visit.lease.url):
            await self._reconsider(visit.lease.host)
        if redirect := visit.redirect:
            if depth == 0 and scope.adopt(redirect.url):
                await self._reconsider(host_of(redirect.url))
            redirect.refusal = scope.refusal(redirect.url, depth)
        for link in visit.links:
            link.refusal = scope.refusal(link.url, depth + 1) or link.refusal

    async def when_idle(self) -> None:
        """Takes up links to hosts that other workers have seen a seed redirect to."""
        if not self.run.coordinator.is_shared:
            return
        for url in await self.run.ledger.seed_targets():
            self.run.scope.adopt(url)
            await self._reconsider(host_of(url))

    async def _reconsider(self, host: str) -> None:
        """Queues the links to a host that were refused before it was known to be in the site."""
        for source, found in groupby(await self.run.ledger.off_site(host), lambda pair: pair[1]):
            links = [link for link, _ in found]
            for link in links:
                link.refusal = self.run.scope.refusal(link.url, source.depth)
            await self.run.frontier.add(links, source)
