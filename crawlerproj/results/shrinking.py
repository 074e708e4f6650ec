"""Notices a recrawl that has found far fewer pages, which is more often a fault than a change."""

from collections import Counter
from typing import NamedTuple

from crawlerproj.options import Options
from crawlerproj.records import Reason
from crawlerproj.results.changes import pages_missing
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo

_FEWEST_PAGES = 20
_MOST_COPIES = 10  # Of one page. More are a notice that has taken the place of them all.
_BUDGETS = ("limit", "max_requests", "max_time", "cache")


class Shrinkage(NamedTuple):
    found: int
    before: int


def shrinkage(
    folder: Folder, run: RunInfo, options: Options, summary: RunSummary
) -> Shrinkage | None:
    """The counts of pages, if a run under the same rules has under half of those before."""
    before = folder.runs.latest_good()
    if options.allow_shrink or before is None or before.rules != run.rules:
        return None
    was_cut = any(fate.reason in (Reason.LIMIT, Reason.BUDGET) for fate in summary.fates)
    if was_cut and any(before.options.get(name) != run.options[name] for name in _BUDGETS):
        return None  # The user has asked for less.
    found, earlier = folder.view(run.id).page_count(), folder.view(before.id).page_count()
    if 2 * found >= earlier:
        return None
    copies: Counter[str] = Counter()
    for page in pages_missing(folder, run):
        if page.entry and page.entry.fate.reason is Reason.SAME_CONTENT:
            copies[page.entry.fate.detail] += 1
        elif page.as_view:
            earlier -= 1
    earlier -= sum(count for count in copies.values() if count <= _MOST_COPIES)
    return Shrinkage(found, earlier) if earlier >= _FEWEST_PAGES and 2 * found < earlier else None
