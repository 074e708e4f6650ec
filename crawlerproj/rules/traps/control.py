"""Joins the parts of trap control: judges each page, and each link that it adds."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import IntFlag

from crawlerproj.records import VisibleContent
from crawlerproj.rules.traps.budgets import BranchBudgets, account_of, is_near
from crawlerproj.rules.traps.groups import Groups
from crawlerproj.rules.traps.novelty import Finding, Judge, Novelty
from crawlerproj.rules.traps.phrases import Memory, mark
from crawlerproj.rules.traps.policy import TrapPolicy
from crawlerproj.rules.traps.probes import PROBES
from crawlerproj.rules.traps.shapes import path_sign
from crawlerproj.rules.traps.state import State, Template
from crawlerproj.rules.traps.weak_signals import WeakNoveltySignals

_DRY_SPELL = 16  # Pages without fruit, after which a structural sign counts.
_PROBE_PHRASES = 8
_MOST_FOLDERS = 50_000


class Standing(IntFlag):
    """What a page's descendants need to know of it. It is kept in the page's row."""

    NEW = 1
    CHILD_OF_NEW = 2  # Its parent is new, and in its prefix.
    INBRED = 4  # Its parent has its template.
    CHARGED = 8  # It was thin, and paid for that.
    SAMPLE = 16


@dataclass(frozen=True, slots=True)
class Ticket:
    """A URL that is about to be fetched."""

    key: str
    template: Template
    account: int
    standing: Standing
    parent: Standing


@dataclass(frozen=True, slots=True)
class Judgement:
    standing: Standing
    clears_parent: bool = False  # The parent's charge is to be paid back.
    wants_probes: bool = False
    is_empty: bool = False  # Deep in a chain, it differs from others only in echoes of its URL.


class TrapControl:
    def __init__(self, policy: TrapPolicy, state: State, memory: Memory) -> None:
        self.policy, self.state, self.memory = policy, state, memory
        self.accounts = BranchBudgets(state, policy.patience)
        self.groups = Groups()
        self._judge, self._merits = Judge(memory), WeakNoveltySignals(memory)
        self._folders: Counter[int] = Counter()

    def ticket(
        self, key: str, parent_key: str | None, parent: Standing, *, near: bool
    ) -> Ticket | None:
        """None for a URL that is past what the state can hold, and so goes unwatched."""
        template = self.state.template_of(key)
        if template is None:
            return None
        source = self.state.template_of(parent_key) if parent_key else None
        inbred = source is template
        standing = Standing.INBRED if inbred else Standing(0)
        if source and source.prefix == template.prefix and Standing.NEW in parent:
            standing |= Standing.CHILD_OF_NEW
        account = account_of(template, near=near, inbred=inbred)
        return Ticket(key, template, account, standing, parent)

    def judge_page(self, ticket: Ticket, visible: VisibleContent, *, adds_urls: bool) -> Judgement:
        template = ticket.template
        finding = self._judge.page(ticket.key, visible, self.state.sites[template.origin], template)
        novelty = self._with_history(ticket, visible, finding)
        if novelty is Novelty.THIN and not adds_urls and not template.generator_links:
            self._count(template, novelty)
            self.accounts.pay(ticket.account, 1)
            clears = Standing.CHARGED in ticket.parent and Standing.INBRED not in ticket.standing
            return Judgement(ticket.standing, clears_parent=clears)
        if novelty is Novelty.NEW:
            self._merits.note_new(ticket.key)
        elif novelty is finding.novelty and self._has_merit(ticket, visible, finding):
            self._count(template, novelty)
            self.accounts.pay(ticket.account, 1)
            probe = self._is_time_to_probe(template, Standing.INBRED in ticket.standing)
            return Judgement(ticket.standing, wants_probes=probe)
        adrift = Standing.INBRED in ticket.standing & ticket.parent and not is_near(ticket.account)
        return replace(self._settle(ticket, novelty), is_empty=finding.repeats and adrift)

    def judge_view(self, ticket: Ticket) -> Judgement:
        """For a view that belongs to no group, and so is charged to its branch as a copy."""
        return self._settle(ticket, Novelty.COPY)

    def judge_file(self, ticket: Ticket) -> Judgement:
        """A list of downloads earns its keep as a list of pages does."""
        return self._settle(ticket, self._judge.file(ticket.key).novelty, may_probe=False)

    def judge_dead(self, ticket: Ticket) -> Judgement:
        return self._settle(ticket, Novelty.DEAD)

    def judge_probe(self, template: Template, key: str, visible: VisibleContent) -> None:
        site = self.state.sites[template.origin]
        fresh = self._judge.made_up(key, visible, site, template)
        links = self._links_within(template, visible)
        if template.probes is not None and links and fresh >= _PROBE_PHRASES:
            template.probes.append([mark(visible.text), links])
            if len({page for page, _ in template.probes}) == PROBES:
                template.generator_links = min(2, *(links for _, links in template.probes))

    def found(self, key: str, source: Template | None) -> tuple[Template | None, str | None]:
        """Counts a new link. Gives its template, and the structural check that it fails.

        `source` is the template of the page that has the link, if that page is new.
        """
        template = self.state.template_of(key)
        if template is None:
            return None, None
        template.found += 1
        template.bred += bool(source and source.prefix == template.prefix)
        sign = self._sign(key, template)
        template.sign = sign or template.sign
        growth = self.policy.growth
        if growth is not None and template.bred > max(growth, 2 * template.pages):
            template.waits_for = "growth"
        return template, sign

    def must_wait(self, template: Template, sign: str | None) -> str | None:
        """Why a link waits until the rest of the site is done, if it does."""
        return template.waits_for or (sign if template.dry >= _DRY_SPELL else None)

    def _sign(self, key: str, template: Template) -> str | None:
        policy, prefix = self.policy, self.state.prefixes[template.prefix]
        if len(self._folders) >= _MOST_FOLDERS:
            self._folders = Counter(dict(self._folders.most_common(_MOST_FOLDERS // 10)))
        folder = hash(key.partition("?")[0].rstrip("/").rpartition("/")[0])
        self._folders[folder] += 1
        prefix.candidates += 1
        if sign := path_sign(key, policy):
            return sign
        if policy.candidates is not None and prefix.candidates > policy.candidates:
            return "candidates"
        if policy.fan_out is not None and self._folders[folder] > policy.fan_out:
            return "fan_out"
        return None

    def _has_merit(self, ticket: Ticket, visible: VisibleContent, finding: Finding) -> bool:
        is_free = finding.novelty is Novelty.THIN and is_near(ticket.account)
        if is_free or not finding.unsure or ticket.template.generator_links:
            return False
        lists_more = self._merits.lists_more(visible, ticket.template.branch)
        has_words = self._merits.has_words(ticket.key, visible, finding.news) or finding.captioned
        return has_words or (lists_more and Standing.INBRED in ticket.standing)

    def _with_history(self, ticket: Ticket, visible: VisibleContent, finding: Finding) -> Novelty:
        """Generators give new text for ever, so what is known of the template overrules that."""
        template, runaway = ticket.template, self.policy.runaway
        if finding.wordless and Standing.INBRED in ticket.standing:
            template.wordless += Standing.INBRED in ticket.parent
            outrun = template.found > 2 * template.pages
            if runaway is not None and template.wordless > runaway and outrun:
                return Novelty.COPY
        made_up = template.generator_links and finding.novelty is Novelty.NEW
        if made_up and self._links_within(template, visible) >= template.generator_links:
            return Novelty.THIN
        return finding.novelty

    def _settle(self, ticket: Ticket, novelty: Novelty, *, may_probe: bool = True) -> Judgement:
        template, standing = ticket.template, ticket.standing
        self._count(template, novelty)
        if novelty is Novelty.NEW:
            descends = Standing.CHILD_OF_NEW in standing & ticket.parent
            probe = may_probe and self._is_time_to_probe(template, descends)
            return Judgement(standing | Standing.NEW, wants_probes=probe)
        if novelty is Novelty.COPY or not is_near(ticket.account):
            self.accounts.pay(ticket.account, -1)
            if novelty is Novelty.THIN:
                standing |= Standing.CHARGED
        return Judgement(standing)

    def _is_time_to_probe(self, template: Template, descends: bool) -> bool:
        after = self.policy.probe_after
        template.descendants += descends
        if after is None or template.probes is not None or template.descendants < after:
            return False
        template.probes = []
        return True

    def _links_within(self, template: Template, visible: VisibleContent) -> int:
        """Its links into its own prefix that the seed doesn't have, up to two."""
        seeds, count = set(self.state.sites[template.origin].links), 0
        for url in visible.links:
            if url.startswith(template.origin) and mark(url) not in seeds:
                other = self.state.template_of(url)
                count += bool(other and other.prefix == template.prefix)
                if count == 2:
                    break
        return count

    @staticmethod
    def _count(template: Template, novelty: Novelty) -> None:
        template.judged[novelty.value] = template.judged.get(novelty.value, 0) + 1
        template.pages += 1
        template.dry += 1
