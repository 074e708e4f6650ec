"""Collects the first of the pages with the same content. The others' links are still followed."""

from crawlerproj.records import Fate, Outcome, Reason, Visit, skipped

from .base import VisitMiddleware


class TwinMiddleware(VisitMiddleware):
    """Marks a page as a duplicate if another has claimed its content."""

    async def process_visit(self, visit: Visit) -> None:
        if visit.page is None:
            return
        kept = await self.run.coordinator.claim(visit.lease, visit.fingerprint)
        if isinstance(kept, str):
            visit.page = None
            duplicate = Fate(Outcome.DUPLICATE, Reason.SAME_CONTENT, kept, visit.fate.status)
            visit.fate = visit.lease.stale or duplicate
        elif kept is False:  # Its lease is lost, in which case nothing is written, or `limit` is.
            visit.page, visit.fate, visit.lease.answer = None, skipped(Reason.LIMIT), None
