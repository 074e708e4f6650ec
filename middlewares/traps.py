"""Trap control: shows the rules each page, and asks them before each URL is fetched."""

import dataclasses
import time

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlerproj.engine.frontier.deferred import DeferredUrls
from crawlerproj.engine.frontier.probes import Probes
from crawlerproj.engine.lease_end import LeaseEnd, Park
from crawlerproj.engine.notices import logger
from crawlerproj.records import (
    Lease,
    Link,
    Reason,
    Verdict,
    ViewKind,
    Visit,
    skipped,
    skipped_view,
)
from crawlerproj.results.traps import EVIDENCE
from crawlerproj.rules import media, retries
from crawlerproj.rules.traps.budgets import is_near
from crawlerproj.rules.traps.control import Judgement, Standing, Ticket, TrapControl
from crawlerproj.rules.traps.groups import Group
from crawlerproj.rules.traps.phrases import SeenHashes
from crawlerproj.rules.traps.policy import NO_CHECKS
from crawlerproj.rules.traps.state import State, Template
from crawlerproj.rules.traps.suspects import unpacked
from crawlerproj.rules.verdict import is_loss

from .base import VisitMiddleware

_FIRST_SAVE = 5.0  # Seconds.
_SAVING_SHARE = 0.01  # Of the time.
_PROVEN = 2  # Pages of a group.
_YES, _NO = b"1", b"0"


class TrapMiddleware(VisitMiddleware):
    filter_name = "traps"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        run, options = self.run, self.run.options
        if options.depth == 0 or not (options.traps or options.views == "skip"):
            raise NotConfigured
        self._branches = run.ledger.branches
        state = State(self._branches.load("state") or b"{}")
        self._saved_whole = self._branches.load("whole") == _YES and not run.coordinator.is_shared
        if not self._saved_whole:
            state.clear_debts()
        memory = SeenHashes(self._branches.load("memory") or b"")
        self._control = TrapControl(
            options.trap_rules() if options.traps else NO_CHECKS, state, memory
        )
        self._deferred = DeferredUrls(self._control, run.coordinator)
        before = run.folder.runs.latest_good()
        self._was_complete = before is not None and before.verdict is Verdict.COMPLETE
        self._probes = Probes(run, self._control)
        self._save_at = time.monotonic() + _FIRST_SAVE

    async def process_visit(self, visit: Visit) -> None:
        lease = visit.lease
        if self._saved_whole:
            self._saved_whole = False
            await self._branches.save("whole", _NO)
        if lease.probe:
            self._probes.answered(visit)
            return
        links = [link for link in visit.links if not link.refusal]
        source = await self._judge_visit(visit, adds_urls=bool(links))
        for link in links:
            await self._check_link(link, source)
        if time.monotonic() >= self._save_at and self.run.coordinator.leads:
            await self._save()

    async def _judge_visit(self, visit: Visit, *, adds_urls: bool) -> Template | None:
        """Books what the page yielded. Gives its template if it is new."""
        lease, ticket, source = visit.lease, visit.lease.ticket, None
        if visit.waits_for is not None:
            self._deferred.note_put_back(lease.id, visit.waits_for)
        if isinstance(ticket, Ticket) and (judgement := self._judge(ticket, visit, adds_urls)):
            await self._apply(lease, ticket, judgement)
            if Standing.NEW in judgement.standing and lease.depth:
                source = ticket.template
            if judgement.is_empty and self.run.options.traps:
                self._drop_empty(visit)
        if visit.waits_for is None and (group := self._group_of(lease.suspicion)):
            await self._report_to_group(group, visit)
        await self._deferred.release_put_back(lease.id)
        if visit.visible and (ticket is None or lease.depth == 0):
            await self._mark_productive(lease.id)  # Seeds and unwatched pages are taken on trust.
        return source

    async def when_idle(self) -> None:
        await self._deferred.when_idle()

    async def before_end(self, *, interrupted: bool) -> None:
        if not interrupted:
            await self._deferred.excuse_failed_views()
        elif not self.run.coordinator.is_shared:
            await self._save()
            await self._branches.save("whole", _YES)

    async def filter(self, lease: Lease) -> LeaseEnd | None:
        """Parks a URL whose branch or group has no credit. Credit arrives late, so this is too."""
        if lease.probe:
            return None
        near, standing = lease.parent_is_productive, lease.parent_standing
        if lease.parent_id is None or lease.depth == 0:
            near = True
        elif not near:
            account, standing, near = await self._branches.standing(lease.parent_id)
            # A redirect's target is as near as the link that was followed.
            near = near or bool(lease.hops and account is not None and is_near(account))
        parent = self.run.keys(lease.parent) if lease.parent else None
        ticket = self._control.ticket(lease.key, parent, Standing(standing), near=near)
        if ticket and lease.id in self._deferred.samples:
            self._deferred.samples.remove(lease.id)
            ticket = dataclasses.replace(ticket, standing=ticket.standing | Standing.SAMPLE)
        elif ticket and (account := self._account_to_park_in(lease, ticket)) is not None:
            self._deferred.note_parked(account)
            return Park(account)
        lease.ticket = ticket
        return None

    def _account_to_park_in(self, lease: Lease, ticket: Ticket) -> int | None:
        if lease.depth == 0 or lease.was_put_back:
            return None
        group = (
            None
            if lease.hops or lease.laps or lease.wall_tries
            else self._group_of(lease.suspicion)
        )
        if group and not group.credit:
            # Waiting would lengthen paths under `depth`, and leave a shared crawl to its leader.
            at_once = self.run.options.depth is None and (
                group.suspicion.names_tool or not self.run.coordinator.is_shared
            )
            if at_once or group.misses >= group.quota():
                return group.account
        return None if self._control.budgets.has_budget(ticket.account) else ticket.account

    def _group_of(self, suspicion: str | None) -> Group | None:
        return self._control.groups.of(unpacked(suspicion)) if suspicion else None

    async def _report_to_group(self, group: Group, visit: Visit) -> None:
        """Counts a suspect's verdict for or against the other links of its group."""
        fate = visit.fate
        self._control.groups.note_fetched(visit.lease.id, group)
        if is_loss(fate):
            group.note_failure(visit.lease.url)
        elif visit.is_view and not visit.lists_more:
            is_named = fate.reason is Reason.VIEW
            kind = ViewKind(fate.detail.partition(":")[0]) if is_named else group.suspicion.kind
            group.note_view(visit.lease.url, kind)
        elif visit.page and not await self._is_duplicate(visit):
            group.note_page()
        else:
            group.note_neither()

    async def _is_duplicate(self, visit: Visit) -> bool:
        return bool(visit.fingerprint and await self.run.ledger.page_with(visit.fingerprint))

    def _drop_empty(self, visit: Visit) -> None:
        options = self.run.options
        # What these find may be in no visible text.
        selects = options.extract or options.select or (visit.page and visit.page.get("product"))
        if visit.page and options.views == "skip" and not (selects or visit.lease.stale):
            evidence = "but for echoes of its URL it repeats another page, in a chain of such pages"
            visit.page, visit.is_view = None, True
            visit.fate = skipped_view(ViewKind.EMPTY, evidence, visit.fate.status)

    def _judge(self, ticket: Ticket, visit: Visit, adds_urls: bool) -> Judgement | None:
        if visit.waits_for is not None or (visit.is_view and visit.lease.suspicion):
            return Judgement(ticket.standing)  # It is judged later, or charged to its group.
        if visit.is_view:
            return self._control.judge_view(ticket)
        is_unchanged = visit.page and visit.page["change"] == "unchanged"
        if is_unchanged and self._was_complete and visit.lease.depth:
            return self._control.judge_unchanged(ticket)
        if visit.visible and visit.media_type:
            return self._control.judge_document(ticket, visit.visible, adds_urls=adds_urls)
        if visit.visible:
            return self._control.judge_page(ticket, visit.visible, adds_urls=adds_urls)
        is_file = visit.fate.reason in (Reason.NOT_HTML, Reason.NO_TEXT)
        if is_file and media.is_download(visit.fate.detail):
            return self._control.judge_file(ticket)
        if retries.is_transient(visit.fate) or visit.fate.reason is Reason.BLOCKED:
            return None  # That says nothing of the branch.
        return self._control.judge_dead(ticket)

    async def _apply(self, lease: Lease, ticket: Ticket, judgement: Judgement) -> None:
        branches, budgets = self._branches, self._control.budgets
        await branches.judge(lease.id, ticket.account, judgement.standing)
        if Standing.NEW in judgement.standing:
            group = self._group_of(lease.suspicion)
            if group is None:
                self._control.groups.note_plain_page(lease.parent_id)
            # One odd page among views must not reopen the groups that led to it.
            await self._mark_productive(lease.id, vouches=group is None or group.pages >= _PROVEN)
        if judgement.clears_parent and lease.parent_id is not None:
            account, standing, _ = await branches.standing(lease.parent_id)
            if account is not None and standing & Standing.CHARGED:
                budgets.pay(account, 1)
                await branches.judge(lease.parent_id, account, standing & ~Standing.CHARGED)
        if judgement.wants_probes:
            await self._probes.send(lease, ticket.template)

    async def _mark_productive(self, page: int, *, vouches: bool = True) -> None:
        for entry, account, standing, suspicion in await self._branches.mark_productive(page):
            if vouches and entry != page and (group := self._group_of(suspicion)):
                group.note_page()
            if account is not None and account >= 0:
                self._control.budgets.reward(account, was_sample=bool(standing & Standing.SAMPLE))
                self.run.coordinator.note_productive(account)
            await self._deferred.release_children(entry)

    async def _check_link(self, link: Link, source: Template | None) -> None:
        template, sign = self._control.found(link.key, source)
        if template is None:
            return
        if sign and self._control.policy.signs == "refuse":
            link.refusal = skipped(Reason.SUSPECTED_TRAP, template.branch)
            words = f"it is past {sign}, and `trap_policy` says to refuse on a sign"
            await self.run.ledger.note(EVIDENCE, {template.branch: words})
        # Waiting would lengthen paths, and a crawl with `depth` comes to an end anyway.
        elif self.run.options.depth is None and (why := self._control.must_wait(template, sign)):
            link.waits_in = template.id
            self.run.stats.count("traps/waited")
            self._announce(template.branch, why)

    def _announce(self, branch: str, why: str) -> None:
        if branch not in self.run.waiting_branches:
            self.run.waiting_branches.append(branch)
            cause = "grows fast" if why == "growth" else f"is past {why} and gives little"
            logger.info("%s %s, so it waits for the rest of the site.", branch, cause)

    async def _save(self) -> None:
        """Saves what was learnt. A kill loses the rest, so debts are forgiven after one."""
        started = time.monotonic()
        await self._branches.save("state", self._control.state.saved())
        await self._branches.save("memory", self._control.memory.saved())
        now = time.monotonic()
        self._save_at = now + max(_FIRST_SAVE, (now - started) / _SAVING_SHARE)
