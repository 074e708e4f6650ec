"""Collects the first of the pages with the same content. The others' links are still followed."""

from crawlerproj.records import Fate, Outcome, Reason, Visit, skipped

from .base import VisitMiddleware


class TwinMiddleware(VisitMiddleware):
    async def process_visit(self, visit: Visit) -> None:
        if visit.page is None:
            return
        kept = await self.run.crew.claim(visit) if self.run.crew else await self._twin_of(visit)
        if isinstance(kept, str):
            visit.page = None
            twin = Fate(Outcome.DUPLICATE, Reason.SAME_CONTENT, kept, visit.fate.status)
            visit.fate = visit.lease.stale or twin
        elif kept is False:  # Its lease is lost, in which case nothing is written, or `limit` is.
            visit.page, visit.fate, visit.lease.answer = None, skipped(Reason.LIMIT), None

    async def _twin_of(self, visit: Visit) -> str | None:
        if visit.fingerprint is None:
            return None
        on_their_way = (other for other, _ in self.run.in_pipelines.values())
        twins = (
            other.lease.url for other in on_their_way if other.fingerprint == visit.fingerprint
        )
        return next(twins, None) or await self.run.ledger.page_with(visit.fingerprint)
