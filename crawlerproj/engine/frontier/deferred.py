"""The URLs that trap control holds back, and what becomes of them when nothing else is left."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from crawlerproj.engine.cluster.coordinator import Coordinator
from crawlerproj.records import FIRST_RANK, Fate, Hold, Reason, skipped
from crawlerproj.results.traps import EVIDENCE
from crawlerproj.rules.traps.budgets import PAGE_CREDIT
from crawlerproj.rules.traps.control import TrapControl
from crawlerproj.rules.traps.evidence import evidence
from crawlerproj.rules.traps.state import Template
from crawlerproj.rules.traps.suspects import unpacked
from crawlerproj.rules.verdict import is_loss
from crawlerproj.store.branches import Released

_BATCH = 256
_GOLDEN_RATIO = 0.6180339887  # Its multiples spread evenly over an interval, however many.


class DeferredUrls:
    """Releases, samples or refuses parked URLs, and lets in those that only had to wait."""

    def __init__(self, control: TrapControl, coordinator: Coordinator) -> None:
        self.samples: set[int] = set()  # Released, to be fetched whatever their account holds.
        self._control, self._coordinator = control, coordinator
        self._frontier, self._branches = coordinator.frontier, coordinator.frontier.ledger.branches
        self._parked: Counter[int] = Counter()
        self._put_back: defaultdict[int, list[int]] = defaultdict(list)  # By the row they await.

    def note_parked(self, account: int) -> None:
        self._parked[account] += 1
        self._count("parked")

    async def release_children(self, parent: int) -> None:
        if self._parked or self._coordinator.is_shared:
            await self._unpark(await self._branches.release_children(parent))

    def note_put_back(self, entry: int, awaited: int) -> None:
        self._put_back[awaited].append(entry)

    async def release_put_back(self, awaited: int) -> None:
        """Queues the pages that waited for this one. Any that are missed are let in when idle."""
        for entry in self._put_back.pop(awaited, ()):
            await self._queue(await self._branches.release_waiting(entry))

    async def excuse_failed_views(self) -> None:
        """Turns into views the suspects that failed, where their group is known to hold views."""
        fates = {}
        for entry, suspicion, fate in await self._branches.failed_suspects():
            group = self._control.groups.of(unpacked(suspicion))
            if group and is_loss(fate) and (excuse := group.excuse(fate)):
                fates[entry] = excuse
        if fates:
            await self._branches.change_fates(fates)

    async def when_idle(self) -> None:
        """Takes the first step that gives something to fetch. The last is to refuse the rest."""
        if self._coordinator.is_shared:
            await self._take_over()
        if not (await self._release_paid_for() or await self._sample() or await self._let_in()):
            await self._refuse()

    async def _take_over(self) -> None:
        """Loads, for the leader, all that is parked and the credit that any worker earned."""
        self._parked = await self._branches.parked()
        for account, count in (await self._coordinator.productive_elsewhere(self._parked)).items():
            if count > 0:
                self._control.budgets.pay(account, PAGE_CREDIT * count)

    async def _release_paid_for(self) -> bool:
        credits = {account: self._credit(account) for account in self._parked}
        paid_for = {account: credit for account, credit in credits.items() if credit > 0}
        for account, credit in paid_for.items():
            # No more than it can pay for: they are all on their way before the first is judged.
            count = min(credit, _BATCH)
            await self._unpark(await self._branches.release(Hold.PARKED, account, count))
        return bool(paid_for)

    def _credit(self, account: int) -> int:
        if group := self._control.groups.get(account):
            return group.credit
        budgets = self._control.budgets
        return budgets.credit(account) if budgets.has_budget(account) else 0

    async def _sample(self) -> bool:
        control = self._control
        due = [*control.groups.samples(self._parked), *control.budgets.samples(self._parked)]
        for account, taken in due:
            # In turn from anywhere, to spread, and the newest, to dive.
            last = self._parked[account] - 1
            skip = last if taken % 2 else round(last * ((taken // 2 + 1) * _GOLDEN_RATIO % 1))
            released = await self._branches.release(Hold.PARKED, account, 1, skip)
            self.samples.update(row.id for row in released)
            await self._unpark(released)
            self._count("sampled")
        return bool(due)

    async def _let_in(self) -> bool:
        count = 0
        for account in sorted(await self._branches.waiting_accounts()):
            released = await self._branches.release(Hold.WAITING, account, _BATCH)
            await self._queue(released)
            count += len(released)
        return count > 0

    async def _refuse(self) -> None:
        control = self._control
        stopped: defaultdict[str, list[Template]] = defaultdict(list)
        words = {}
        for account, count in self._parked.items():
            if group := control.groups.get(account):
                fate = group.refusal(count)
                if fate.reason is Reason.SUSPECTED_TRAP:
                    words[fate.detail] = f"{group.samples:,} samples in a row gave no page"
            else:
                template = control.budgets.template(account)
                assert template
                stopped[template.branch] = []
                fate = skipped(Reason.SUSPECTED_TRAP, template.branch)
            await self._end(account, count, fate)
        self._parked.clear()
        for template in control.state.templates.values():
            if template.branch in stopped:
                stopped[template.branch].append(template)
        words |= {branch: evidence(own, control.policy) for branch, own in stopped.items()}
        await self._frontier.ledger.note(EVIDENCE, words)

    async def _end(self, account: int, count: int, fate: Fate) -> None:
        await self._branches.refuse(account, fate)
        self._frontier.stats.queued(-count)
        self._frontier.stats.settled(fate, count)

    async def _unpark(self, released: Sequence[Released]) -> None:
        for row in released:
            self._parked[row.account] -= 1
            if self._parked[row.account] <= 0:
                del self._parked[row.account]
        await self._queue(released)

    async def _queue(self, released: Sequence[Released]) -> None:
        for (host, depth), count in Counter((row.host, row.depth) for row in released).items():
            await self._frontier.note_queued(host, depth, count, FIRST_RANK)

    def _count(self, what: str) -> None:
        self._frontier.stats.count(f"traps/{what}")
