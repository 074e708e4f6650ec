"""The views that a run left out: counted by kind, and told from pages that a site has lost."""

from collections import Counter

from crawlerproj.records import Entry, Fate, Outcome, Reason
from crawlerproj.rules.traps.suspects import rank_of, tool_of
from crawlerproj.store.view import RunView
from crawlerproj.urls import PageKeys

_MOST_ANCESTORS = 1000


def views_by_kind(fates: Counter[Fate]) -> dict[str, int]:
    """Counts the views that were left out, the commonest kind first."""
    kinds: Counter[str] = Counter()
    for fate, count in fates.items():
        if fate.reason is Reason.VIEW:
            kinds[fate.detail] += count
    return dict(kinds.most_common())


def is_view_or_copy(entry: Entry) -> bool:
    """Whether a URL is only another address for what collected pages show."""
    reason = entry.fate.reason
    is_plain = not (rank_of(entry.url) or tool_of(entry.url))
    return reason in (Reason.VIEW, Reason.CANONICAL) or (
        reason is Reason.SAME_CONTENT and not is_plain
    )


def view_above(key: str, before: RunView, now: RunView, keys: PageKeys) -> Entry | None:
    """Finds the view through which the run before reached a page that this run never met."""
    earlier = before.find(key)
    for _ in range(_MOST_ANCESTORS):
        if earlier is None or (earlier := before.parent_of(earlier)) is None:
            break
        entry = now.find(keys(earlier.url))
        if entry and entry.fate.outcome is not Outcome.REDIRECTED:
            return entry if is_view_or_copy(entry) else None
    return None
