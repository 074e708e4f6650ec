"""The branches that trap control or `prefix_budget` stopped."""

from collections import Counter
from typing import TypedDict

from crawlerproj.records import TRAP_REASONS, Fate, Reason
from crawlerproj.store.view import RunView

EVIDENCE = "stopped branches"  # The topic of the ledger's notes.


class StoppedBranch(TypedDict):
    pattern: str
    reason: Reason
    refused: int
    evidence: str


def stopped_branches(view: RunView, fates: Counter[Fate]) -> list[StoppedBranch]:
    """Lists a run's stopped branches, the largest first."""
    notes = view.notes(EVIDENCE)
    return [
        StoppedBranch(
            pattern=fate.detail,
            reason=fate.reason,
            refused=count,
            evidence=notes.get(fate.detail, "")
            if fate.reason is Reason.SUSPECTED_TRAP
            else "as many of its URLs were fetched as `prefix_budget` allows",
        )
        for fate, count in fates.most_common()
        if fate.reason and fate.reason in TRAP_REASONS
    ]
