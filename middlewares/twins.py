"""Collects the first of the pages with the same content. The others' links are still followed."""

from crawlerproj.records import Fate, Outcome, Reason, Visit

from .base import VisitMiddleware


class TwinMiddleware(VisitMiddleware):
    async def process_visit(self, visit: Visit) -> None:
        if visit.page is None or visit.fingerprint is None:
            return
        on_their_way = (other for other, _ in self.run.in_pipelines.values())
        twins = (
            other.lease.url for other in on_their_way if other.fingerprint == visit.fingerprint
        )
        if kept := next(twins, None) or await self.run.ledger.page_with(visit.fingerprint):
            visit.page = None
            twin = Fate(Outcome.DUPLICATE, Reason.SAME_CONTENT, kept, visit.fate.status)
            visit.fate = visit.lease.stale or twin
