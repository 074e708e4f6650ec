"""Notices a recrawl that has found far fewer pages, which is more often a fault than a change."""

from collections import Counter
from typing import NamedTuple

from crawlerproj.options import Options
from crawlerproj.records import Reason
from crawlerproj.results.changes import pages_missing
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.rules.verdict import is_loss
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo

_FEWEST_PAGES = 20
_MOST_COPIES = 10  # Of one page. More are a notice that has taken the place of them all.
_BUDGETS = ("limit", "max_requests", "max_time")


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
    cuts = (fate for fate in summary.fates if fate.reason in (Reason.LIMIT, Reason.BUDGET))
    if not all(map(is_loss, cuts)) and _asks_for_less(run, before):
        return None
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


def _asks_for_less(run: RunInfo, before: RunInfo) -> bool:
    budgets = ((run.options[name], before.options.get(name)) for name in _BUDGETS)
    is_lower = any(now is not None and (was is None or now < was) for now, was in budgets)
    return is_lower or run.options["cache"] == "offline"
