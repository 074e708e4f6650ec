"""Trap control: shows the rules each page, and asks them before each URL is fetched."""

import dataclasses
import time

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlerproj.engine.holding import Holding
from crawlerproj.engine.notices import logger
from crawlerproj.engine.probing import Probing
from crawlerproj.records import Fate, Lease, Link, Outcome, Reason, Visit, skipped
from crawlerproj.results.traps import EVIDENCE, exclude_for
from crawlerproj.rules import media, retries
from crawlerproj.rules.traps.accounts import is_near
from crawlerproj.rules.traps.control import Judgement, Standing, Ticket, TrapControl
from crawlerproj.rules.traps.phrases import Memory
from crawlerproj.rules.traps.state import State, Template

from .base import VisitMiddleware

_FIRST_SAVE = 5.0  # Seconds.
_SAVING_SHARE = 0.01  # Of the time.
_YES, _NO = b"1", b"0"


class TrapMiddleware(VisitMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        run = self.run
        if not run.learns_traps:
            raise NotConfigured
        self._branches = run.ledger.branches
        state = State(self._branches.load("state") or b"{}")
        self._saved_whole = self._branches.load("whole") == _YES and not run.crew
        if not self._saved_whole:
            state.forgive()
        memory = Memory(self._branches.load("memory") or b"")
        self._control = TrapControl(run.options.trap_rules(), state, memory)
        self._holding = Holding(self._control, run.frontier, run.crew)
        self._probing = Probing(run, self._control)
        self._save_at = time.monotonic() + _FIRST_SAVE
        run.dispatcher.gates.insert(0, self._gate)
        run.dispatcher.when_idle.append(self._holding.when_idle)
        if not run.crew:
            run.on_interruption.append(self._save_whole)

    async def process_visit(self, visit: Visit) -> None:
        lease = visit.lease
        if self._saved_whole:
            self._saved_whole = False
            await self._branches.save("whole", _NO)
        if lease.probe:
            self._probing.answered(visit)
            return
        links = [link for link in visit.links if not link.refusal]
        ticket, source = lease.ticket, None
        if isinstance(ticket, Ticket) and (judgement := self._judge(ticket, visit, bool(links))):
            await self._apply(lease, ticket, judgement)
            if Standing.NEW in judgement.standing and lease.depth:
                source = ticket.template
        if visit.gist and (ticket is None or lease.depth == 0):
            await self._bear_fruit(lease.id)  # Seeds and unwatched pages are taken on trust.
        for link in links:
            await self._screen(link, source)
        if time.monotonic() >= self._save_at and self.run.leads:
            await self._save()

    async def _gate(self, lease: Lease) -> Fate | None:
        """Decides as late as it can, because credit arrives late."""
        if lease.probe:
            return None
        near, standing = lease.parent_is_fruitful, lease.parent_standing
        if lease.parent_id is None or lease.depth == 0:
            near = True
        elif not near:
            account, standing, near = await self._branches.standing(lease.parent_id)
            # A redirect's target is as near as the link that was followed.
            near = near or bool(lease.hops and account is not None and is_near(account))
        parent = self.run.keys(lease.parent) if lease.parent else None
        ticket = self._control.ticket(lease.key, parent, Standing(standing), near=near)
        if ticket and lease.id in self._holding.samples:
            self._holding.samples.remove(lease.id)
            ticket = dataclasses.replace(ticket, standing=ticket.standing | Standing.SAMPLE)
        elif ticket and lease.depth and not self._control.accounts.is_solvent(ticket.account):
            await self._holding.park(lease, ticket.account)
            return Fate(Outcome.QUEUED)
        lease.ticket = ticket
        return None

    def _judge(self, ticket: Ticket, visit: Visit, adds_urls: bool) -> Judgement | None:
        if visit.gist:
            return self._control.judge_page(ticket, visit.gist, adds_urls=adds_urls)
        if visit.fate.reason is Reason.NOT_HTML and media.is_download(visit.fate.detail):
            return self._control.judge_file(ticket)
        if retries.is_passing(visit.fate) or visit.fate.reason is Reason.BLOCKED:
            return None  # That says nothing of the branch.
        return self._control.judge_dead(ticket)

    async def _apply(self, lease: Lease, ticket: Ticket, judgement: Judgement) -> None:
        branches, accounts = self._branches, self._control.accounts
        await branches.judge(lease.id, ticket.account, judgement.standing)
        if Standing.NEW in judgement.standing:
            await self._bear_fruit(lease.id)
        if judgement.clears_parent and lease.parent_id is not None:
            account, standing, _ = await branches.standing(lease.parent_id)
            if account is not None and standing & Standing.CHARGED:
                accounts.pay(account, 1)
                await branches.judge(lease.parent_id, account, standing & ~Standing.CHARGED)
        if judgement.wants_probes:
            await self._probing.send(lease, ticket.template)

    async def _bear_fruit(self, page: int) -> None:
        for entry, account, standing in await self._branches.bear_fruit(page):
            if account is not None:
                self._control.accounts.reward(account, was_sample=bool(standing & Standing.SAMPLE))
                if self.run.crew:
                    self.run.crew.bore_fruit(account)
            await self._holding.release_children(entry)

    async def _screen(self, link: Link, source: Template | None) -> None:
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
            self.run.tally.count("traps/waited")
            self._announce(template.branch, why)

    def _announce(self, branch: str, why: str) -> None:
        if branch not in self.run.waiting_branches:
            self.run.waiting_branches.append(branch)
            cause = "grows fast" if why == "growth" else f"is past {why} and gives little"
            advice = f"If it is junk, exclude '{exclude_for(branch)}'."
            logger.info("%s %s, so it waits for the rest of the site. %s", branch, cause, advice)

    async def _save_whole(self) -> None:
        await self._save()
        await self._branches.save("whole", _YES)
        self._saved_whole = True

    async def _save(self) -> None:
        """A kill loses what was learnt since, so debts are forgiven after one."""
        started = time.monotonic()
        await self._branches.save("state", self._control.state.saved())
        await self._branches.save("memory", self._control.memory.saved())
        now = time.monotonic()
        self._save_at = now + max(_FIRST_SAVE, (now - started) / _SAVING_SHARE)
