"""Derives a run's verdict from the outcomes of its URLs."""

from collections.abc import Collection

from crawlerproj.records import LIMITING_REASONS, Fate, Outcome, Reason, Verdict
from crawlerproj.rules.robots import was_unavailable

ENDED_IN_OUTAGE = "the crawl had to end while a host was down"
_DEAD_STATUSES = (404, 410)


def is_dead_link(fate: Fate) -> bool:
    gone = fate.reason is Reason.HTTP_ERROR and fate.status in _DEAD_STATUSES
    return gone or fate.reason is Reason.SOFT_404


def is_loss(fate: Fate) -> bool:
    """Whether a real page may have been lost."""
    if fate.outcome is Outcome.FAILED:
        return not is_dead_link(fate)
    return was_unavailable(fate) or fate.detail == ENDED_IN_OUTAGE


def verdict_of(fates: Collection[Fate]) -> Verdict:
    """The verdict of a run that came to its end."""
    if not any(fate.outcome is Outcome.COLLECTED for fate in fates):
        return Verdict.FAILED
    if any(map(is_loss, fates)):
        return Verdict.INCOMPLETE
    if any(fate.reason in LIMITING_REASONS for fate in fates):
        return Verdict.LIMITED
    return Verdict.COMPLETE


def exit_status(verdict: Verdict, *, strict: bool) -> int:
    statuses = {Verdict.FAILED: 1, Verdict.INTERRUPTED: 130, Verdict.INCOMPLETE: 3 if strict else 0}
    return statuses.get(verdict, 0)
