"""Takes the record from each page that is a view, and marks the links that may lead to more."""

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlerproj.document_types import TEXT_TYPES
from crawlerproj.engine.views.judge import ViewJudge
from crawlerproj.records import Link, Outcome, Visit
from crawlerproj.rules.traps.phrases import SeenHashes, text_hash
from crawlerproj.rules.traps.suspects import LinkingPage, Suspicion, rank_of, suspicion_of, unpacked
from crawlerproj.rules.verdict import is_dead_link
from crawlerproj.urls import host_of

from .base import VisitMiddleware

_LAST_RANK = 32
_MOST_HOSTS = 10_000
_INDEXED_LEAD = 10  # From here on, noindex means something on a host.


class ViewMiddleware(VisitMiddleware):
    """Trap control, which comes next, decides from these verdicts which suspects are fetched."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.run.options.depth == 0:
            raise NotConfigured
        self._judge = ViewJudge(self.run) if self.run.options.views == "skip" else None
        self._linked = SeenHashes()  # The addresses without a query that links have had.
        self._lead: dict[str, int] = {}  # By host: plain pages without noindex, less those with it.

    async def process_visit(self, visit: Visit) -> None:
        lease = visit.lease
        if lease.probe:
            return
        links = [link for link in visit.links if not link.refusal]
        if self._judge is None:
            for link in links:
                link.rank = _LAST_RANK if link.url in visit.signals.nofollow else rank_of(link.key)
            return
        suspicion = unpacked(lease.suspicion) if lease.suspicion and lease.depth else None
        noindex = await self._says_noindex(visit)
        # Files of one series are much alike, and often `noindex`. A text may be a page's source.
        if visit.media_type and not (suspicion and visit.media_type in TEXT_TYPES):
            suspicion, noindex = None, False
        elif visit.page:
            await self._judge.judge(visit, suspicion, noindex=noindex)
        keys = (lease.key, *(link.key for link in links))
        self._linked.add(text_hash(key) for key in keys if "?" not in key)
        is_tool = noindex and suspicion is not None and not suspicion.turns_page
        page = LinkingPage(lease.key, visit.signals, suspicion, visit.is_view or is_tool, noindex)
        for link in links:
            found = self._mark(link, visit, page)
            link.rank = found.rank if found else rank_of(link.key)
        if visit.redirect and lease.depth:
            self._mark(visit.redirect, visit, page)
        if suspicion and visit.fate.outcome is Outcome.TRAVERSED:
            # It would give no record, so only its links can speak for it.
            visit.is_view = suspicion.is_strong and not await self._judge.leads_on(visit)
        elif suspicion and visit.visible is None:  # A redirect, a download or a dead link.
            is_pages_tool = suspicion.is_command or suspicion.is_per_page
            visit.is_view = is_pages_tool if is_dead_link(visit.fate) else suspicion.is_strong

    def _mark(self, link: Link, visit: Visit, page: LinkingPage) -> Suspicion | None:
        label = visit.labels.get(link.url, "")
        found = suspicion_of(
            link.url, link.key, label, page, lambda it: text_hash(it) in self._linked
        )
        link.suspicion = found.packed() if found else None
        return found

    async def _says_noindex(self, visit: Visit) -> bool:
        """Whether the page says so on a host that does not say so throughout, as staging does."""
        noindex, host = visit.signals.noindex, host_of(visit.lease.url)
        if len(self._lead) > _MOST_HOSTS:
            self._lead.clear()
        if host in self._lead:
            # Some wikis say it of any page that was edited lately, the seed too.
            if self._lead[host] < _INDEXED_LEAD and _is_plain_page(visit):
                await self._set_lead(host, self._lead[host] + (-1 if noindex else 1))
        elif visit.lease.depth == 0 and visit.visible:
            await self._set_lead(host, 0 if noindex else _INDEXED_LEAD)
        elif noindex:
            saved = self.run.ledger.branches.load(_saved_name(host))
            self._lead[host] = 0 if saved is None else _INDEXED_LEAD
        return noindex and self._lead[host] >= _INDEXED_LEAD

    async def _set_lead(self, host: str, lead: int) -> None:
        self._lead[host] = lead
        if lead >= _INDEXED_LEAD:
            await self.run.ledger.branches.save(_saved_name(host), b"1")


def _saved_name(host: str) -> str:
    return f"indexed {host}"


def _is_plain_page(visit: Visit) -> bool:
    return bool(visit.visible) and not (visit.media_type or visit.lease.suspicion)
