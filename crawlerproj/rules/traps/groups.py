"""What each group of suspect links has turned out to hold, and so how many more to fetch."""

from collections import Counter, OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from crawlerproj.records import Fate, Reason, ViewKind, skipped, skipped_view
from crawlerproj.rules.traps.phrases import text_hash
from crawlerproj.rules.traps.suspects import Suspicion

_PAGE_CREDIT = 10
_TOOL_CREDIT = 3
_MOST_CREDIT = 300
_VIEWS_IN_A_ROW = 6
_VIEWS_OF_A_FILTER = 100  # Any one of a filter's values may list items that no other page does.
_VIEWS_FOR_A_FIND = 20
_SAMPLED_SHARE = 0.02
_MOST_SAMPLES = 200
_MOST_GROUPS = _MOST_SOURCES = 20_000
_VIEWS_TO_EXCUSE = 3
_DENIED_STATUSES = (401, 403, 405)


@dataclass(slots=True)
class Group:
    """Suspect links of one kind, and what those that were fetched turned out to be."""

    suspicion: Suspicion
    credit: int = 0  # How many of its URLs may be fetched without waiting for a verdict.
    pages: int = 0
    finds: int = 0  # Its URLs that were the first way to a page with a plain address.
    views: Counter[ViewKind] = field(default_factory=Counter)  # Since its last page.
    failures: int = 0  # Since its last page.
    samples: int = 0  # Since its last page.
    example: str = ""  # One of the views.

    @property
    def account(self) -> int:
        """The number under which its URLs are parked. No template's is negative."""
        return -1 - text_hash(self.suspicion.group) % (1 << 48)

    @property
    def kind(self) -> ViewKind:
        return max(self.views, key=self.views.__getitem__, default=self.suspicion.kind)

    @property
    def misses(self) -> int:
        """The group's views in a row, and its failures if those are taken for views too."""
        return self.views.total() + self.failures * self._fails_as_view

    @property
    def _fails_as_view(self) -> bool:
        suspicion = self.suspicion
        seen = self.views.total() + self.failures * (suspicion.is_per_page or suspicion.on_view)
        known = suspicion.is_command or (suspicion.is_strong and seen >= _VIEWS_TO_EXCUSE)
        return known and not self.pages

    def quota(self, parked: int = 0) -> float:
        """How many views in a row show that the rest are views too."""
        least = _VIEWS_OF_A_FILTER if self.suspicion.may_reveal else _VIEWS_IN_A_ROW
        if self.suspicion.is_command:
            return least
        least = min(least + _VIEWS_FOR_A_FIND * self.finds, _VIEWS_OF_A_FILTER)
        return min(least + _SAMPLED_SHARE * parked, _MOST_SAMPLES / 2 + least)

    def note_page(self) -> None:
        """Credits the group for a URL that gave a real page, or led to one."""
        earned = _TOOL_CREDIT if self.suspicion.is_strong else _PAGE_CREDIT
        self.credit = min(self.credit + earned, _MOST_CREDIT)
        self.pages += 1
        self.samples = self.failures = 0
        self.views.clear()

    def note_view(self, url: str, kind: ViewKind) -> None:
        self.credit = max(self.credit - 1, 0)
        self.views[kind] += 1
        self.example = url

    def note_failure(self, url: str) -> None:
        self.failures += 1
        self.example = self.example or url

    def note_neither(self) -> None:
        """Refunds a URL that gave a dead link or an unrelated duplicate, which proves nothing."""
        self.credit = min(self.credit + 1, _MOST_CREDIT)

    def refusal(self, parked: int) -> Fate:
        """The fate of its URLs that are still parked when sampling has ended."""
        views, sign = self.misses, self.suspicion.sign
        if views < self.quota(parked):
            return skipped(Reason.SUSPECTED_TRAP, f"links with {sign}")
        evidence = f"not fetched, as {views} links in a row with {sign} were views"
        return skipped_view(self.kind, f"{evidence}, such as {self.example}")

    def excuse(self, failure: Fate) -> Fate | None:
        """The fate of one of its URLs that failed, if that is known to have been a view."""
        is_closed_form = self.suspicion.kind is ViewKind.FORM and failure.status in _DENIED_STATUSES
        if not (self._fails_as_view or (is_closed_form and failure.reason is Reason.HTTP_ERROR)):
            return None
        evidence = f"links with {self.suspicion.sign} are views, and this one failed"
        return skipped_view(
            self.kind, f"{evidence} ({failure.detail or failure.reason})", failure.status
        )


class Groups:
    """The groups of one process. They are not saved, as each costs only its samples to relearn."""

    def __init__(self) -> None:
        self._by_name: dict[str, Group] = {}
        self._by_budget_id: dict[int, Group] = {}
        self._sources: OrderedDict[int | None, Group] = OrderedDict()  # By a fetched suspect's row.

    def of(self, suspicion: Suspicion) -> Group | None:
        """Finds or makes a suspicion's group.

        None if there are too many: the link counts as plain.
        """
        if suspicion.group not in self._by_name and len(self._by_name) < _MOST_GROUPS:
            group = self._by_name[suspicion.group] = Group(suspicion)
            self._by_budget_id[group.account] = group
        return self._by_name.get(suspicion.group)

    def get(self, budget_id: int) -> Group | None:
        return self._by_budget_id.get(budget_id)

    def note_fetched(self, entry: int, group: Group) -> None:
        self._sources[entry] = group
        if len(self._sources) > _MOST_SOURCES:
            self._sources.popitem(last=False)

    def note_plain_page(self, parent: int | None) -> None:
        """Counts a find for a group, if one of its URLs led to this new page."""
        if group := self._sources.pop(parent, None):
            group.finds += 1

    def samples(self, parked: Mapping[int, int]) -> Iterator[tuple[int, int]]:
        """Each group that may try one more of its `parked` URLs, and how many it has tried.

        The plainest groups go first, so that pages are read before their views.
        """
        due = [
            group
            for budget_id, count in parked.items()
            if (group := self.get(budget_id))
            and group.misses < group.quota(count)
            and group.samples < _MOST_SAMPLES + group.quota(count)
        ]
        first = min((group.suspicion.rank for group in due), default=0)
        for group in due:
            if group.suspicion.rank == first:
                group.samples += 1
                yield group.account, group.samples - 1
