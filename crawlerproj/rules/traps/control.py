"""Joins the parts of trap control: judges each page, and each link that it adds."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import IntFlag

from crawlerproj.records import VisibleContent
from crawlerproj.rules.traps.budgets import BranchBudgets, budget_id_of, is_near
from crawlerproj.rules.traps.groups import Groups
from crawlerproj.rules.traps.novelty import Finding, Novelty, NoveltyJudge
from crawlerproj.rules.traps.phrases import SeenHashes, text_hash
from crawlerproj.rules.traps.policy import TrapPolicy
from crawlerproj.rules.traps.probes import PROBES
from crawlerproj.rules.traps.shapes import path_sign
from crawlerproj.rules.traps.state import State, Template
from crawlerproj.rules.traps.weak_signals import WeakNoveltySignals

_UNPRODUCTIVE_STREAK = 16  # Unproductive pages in a row, after which a structural sign counts.
_PROBE_PHRASES = 8
_MOST_FOLDERS = 50_000


class Standing(IntFlag):
    """What a page's descendants need to know of it. It is kept in the page's row."""

    NEW = 1
    CHILD_OF_NEW = 2  # Its parent is new, and in its prefix.
    SAME_TEMPLATE = 4  # Its parent has its template.
    CHARGED = 8  # It was thin, and paid for that.
    SAMPLE = 16


@dataclass(frozen=True, slots=True)
class Ticket:
    """A URL that is about to be fetched, with its template and the budget that pays for it."""

    key: str
    template: Template
    account: int  # The id of the budget that pays for it.
    standing: Standing
    parent: Standing


@dataclass(frozen=True, slots=True)
class Judgement:
    """What trap control concluded from one page, for the engine to store and act on."""

    standing: Standing
    clears_parent: bool = False  # The parent's charge is to be paid back.
    wants_probes: bool = False
    is_empty: bool = False  # Deep in a chain, it differs from others only in echoes of its URL.


class TrapControl:
    """Decides from what each branch has yielded whether its URLs are still worth fetching."""

    def __init__(self, policy: TrapPolicy, state: State, memory: SeenHashes) -> None:
        self.policy, self.state, self.memory = policy, state, memory
        self.budgets = BranchBudgets(state, policy.patience)
        self.groups = Groups()
        self._judge, self._weak_signals = NoveltyJudge(memory), WeakNoveltySignals(memory)
        self._folders: Counter[int] = Counter()

    def ticket(
        self, key: str, parent_key: str | None, parent: Standing, *, near: bool
    ) -> Ticket | None:
        """Finds a URL's template and budget.

        None if the state is full, so the URL goes unwatched.
        """
        template = self.state.template_of(key)
        if template is None:
            return None
        source = self.state.template_of(parent_key) if parent_key else None
        same_template = source is template
        standing = Standing.SAME_TEMPLATE if same_template else Standing(0)
        if source and source.prefix == template.prefix and Standing.NEW in parent:
            standing |= Standing.CHILD_OF_NEW
        account = budget_id_of(template, near=near, same_template=same_template)
        return Ticket(key, template, account, standing, parent)

    def judge_page(self, ticket: Ticket, visible: VisibleContent, *, adds_urls: bool) -> Judgement:
        """Decides how new a fetched page is, and credits or charges its budget."""
        template = ticket.template
        finding = self._judge.page(ticket.key, visible, self.state.sites[template.origin], template)
        novelty = self._with_history(ticket, visible, finding)
        if novelty is Novelty.THIN and not adds_urls and not template.generator_links:
            self._count(template, novelty)
            self.budgets.pay(ticket.account, 1)
            clears = (
                Standing.CHARGED in ticket.parent and Standing.SAME_TEMPLATE not in ticket.standing
            )
            return Judgement(ticket.standing, clears_parent=clears)
        if novelty is Novelty.NEW:
            self._weak_signals.note_new(ticket.key)
        elif novelty is finding.novelty and self._has_weak_signal(ticket, visible, finding):
            self._count(template, novelty)
            self.budgets.pay(ticket.account, 1)
            probe = self._is_time_to_probe(template, Standing.SAME_TEMPLATE in ticket.standing)
            return Judgement(ticket.standing, wants_probes=probe)
        in_chain = Standing.SAME_TEMPLATE in ticket.standing & ticket.parent
        is_empty = finding.repeats and in_chain and not is_near(ticket.account)
        return replace(self._record_novelty(ticket, novelty), is_empty=is_empty)

    def judge_unchanged(self, ticket: Ticket) -> Judgement:
        """Takes for new, unread, a page of a crawl that ended by itself: no trap has those."""
        return self._record_novelty(ticket, Novelty.NEW, may_probe=False)

    def judge_view(self, ticket: Ticket) -> Judgement:
        """Charges a view that belongs to no group to its branch, as a copy."""
        return self._record_novelty(ticket, Novelty.COPY)

    def judge_file(self, ticket: Ticket) -> Judgement:
        """Judges a download by its name, so that a list of new files counts as productive."""
        return self._record_novelty(ticket, self._judge.file(ticket.key).novelty, may_probe=False)

    def judge_document(
        self, ticket: Ticket, visible: VisibleContent, *, adds_urls: bool
    ) -> Judgement:
        """Takes any other text for new, unless documents lead to more of their like without end."""
        if adds_urls and Standing.SAME_TEMPLATE in ticket.standing:
            return replace(self.judge_page(ticket, visible, adds_urls=True), is_empty=False)
        novelty = self._judge.document(visible.text).novelty
        return self._record_novelty(ticket, novelty, may_probe=False)

    def judge_dead(self, ticket: Ticket) -> Judgement:
        return self._record_novelty(ticket, Novelty.DEAD)

    def judge_probe(self, template: Template, key: str, visible: VisibleContent) -> None:
        """Notes the answer to a made-up URL. Enough distinct answers prove a generator."""
        site = self.state.sites[template.origin]
        fresh = self._judge.made_up(key, visible, site, template)
        links = self._links_within(template, visible)
        if template.probes is not None and links and fresh >= _PROBE_PHRASES:
            template.probes.append([text_hash(visible.text), links])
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
        template.found_in_prefix += bool(source and source.prefix == template.prefix)
        sign = self._sign(key, template)
        template.sign = sign or template.sign
        growth = self.policy.growth
        if growth is not None and template.found_in_prefix > max(growth, 2 * template.pages):
            template.waits_for = "growth"
        return template, sign

    def must_wait(self, template: Template, sign: str | None) -> str | None:
        """Why a link waits until the rest of the site is done, if it does."""
        is_unproductive = template.unproductive_streak >= _UNPRODUCTIVE_STREAK
        return template.waits_for or (sign if is_unproductive else None)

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

    def _has_weak_signal(self, ticket: Ticket, visible: VisibleContent, finding: Finding) -> bool:
        is_free = finding.novelty is Novelty.THIN and is_near(ticket.account)
        if is_free or not finding.unsure or ticket.template.generator_links:
            return False
        lists_more = self._weak_signals.lists_more(visible, ticket.template.branch)
        has_words = (
            self._weak_signals.has_words(ticket.key, visible, finding.new_phrases)
            or finding.captioned
        )
        return has_words or (lists_more and Standing.SAME_TEMPLATE in ticket.standing)

    def _with_history(self, ticket: Ticket, visible: VisibleContent, finding: Finding) -> Novelty:
        """Downgrades a page's novelty if its template is known to give new text for ever."""
        template, runaway = ticket.template, self.policy.runaway
        if finding.wordless and Standing.SAME_TEMPLATE in ticket.standing:
            template.wordless += Standing.SAME_TEMPLATE in ticket.parent
            outrun = template.found > 2 * template.pages
            if runaway is not None and template.wordless > runaway and outrun:
                return Novelty.COPY
        made_up = template.generator_links and finding.novelty is Novelty.NEW
        if made_up and self._links_within(template, visible) >= template.generator_links:
            return Novelty.THIN
        return finding.novelty

    def _record_novelty(
        self, ticket: Ticket, novelty: Novelty, *, may_probe: bool = True
    ) -> Judgement:
        template, standing = ticket.template, ticket.standing
        self._count(template, novelty)
        if novelty is Novelty.NEW:
            descends = Standing.CHILD_OF_NEW in standing & ticket.parent
            probe = may_probe and self._is_time_to_probe(template, descends)
            return Judgement(standing | Standing.NEW, wants_probes=probe)
        if novelty is Novelty.COPY or not is_near(ticket.account):
            self.budgets.pay(ticket.account, -1)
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
        """Counts a page's links into its own prefix that the seed doesn't have, up to two."""
        seeds, count = set(self.state.sites[template.origin].links), 0
        for url in visible.links:
            if url.startswith(template.origin) and text_hash(url) not in seeds:
                other = self.state.template_of(url)
                count += bool(other and other.prefix == template.prefix)
                if count == 2:
                    break
        return count

    @staticmethod
    def _count(template: Template, novelty: Novelty) -> None:
        template.judged[novelty.value] = template.judged.get(novelty.value, 0) + 1
        template.pages += 1
        template.unproductive_streak += 1
