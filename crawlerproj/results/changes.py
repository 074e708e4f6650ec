"""What a run found added, changed and gone."""

from collections.abc import Iterator
from typing import NamedTuple

from crawlerproj.records import LIMITING_REASONS, LINK_REASONS, Entry, Outcome, Reason
from crawlerproj.results.explain import in_words
from crawlerproj.rules.verdict import is_loss
from crawlerproj.store.answers import Answers
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.view import RunView

GONE = "gone"  # The topic of the ledger's notes.
_WORDS = {"new": "added", "changed": "changed", "stale": "stale"}


class Change(NamedTuple):
    kind: str  # added, changed, gone or stale
    url: str
    why: str = ""


def note_gone(folder: Folder, run: RunInfo, *, whole: bool) -> None:
    """`whole` is for a run that asked the site for all that its links led to."""
    answers, before = Answers(folder.database, run.id), folder.runs.latest_good()
    # Under other rules, a page that wasn't met may only be out of reach.
    whole = whole and before is not None and before.rules == run.rules
    gone = {
        key: (url, why) for key, url, entry in answers.missing() if (why := _why_gone(entry, whole))
    }
    folder.runs.note(run.id, GONE, dict(gone.values()))
    answers.forget(list(gone), unseen_too=whole)


def changes(view: RunView) -> Iterator[Change]:
    """Each kind in turn, in natural order of URL."""
    for change, kind in _WORDS.items():
        yield from (Change(kind, url) for url in view.page_urls_by_change(change))
    yield from (Change(GONE, url, why) for url, why in sorted(view.notes(GONE).items()))


def _why_gone(entry: Entry | None, whole: bool) -> str | None:
    if entry is None:
        return "no longer linked" if whole else None
    fate = entry.fate
    unread = fate.outcome is Outcome.QUEUED or fate.reason in LIMITING_REASONS or is_loss(fate)
    by_choice = fate.outcome is Outcome.TRAVERSED or fate.reason in (*LINK_REASONS, Reason.DROPPED)
    return None if unread or (by_choice and not whole) else in_words(fate)
