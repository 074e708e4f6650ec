"""What a run found added, changed and gone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crawlerproj.options import Options
from crawlerproj.records import LIMITING_REASONS, LINK_REASONS, Entry, Outcome, Reason
from crawlerproj.results.differences import FieldChange, field_changes, line_changes
from crawlerproj.results.explain import in_words
from crawlerproj.results.views import is_view_or_copy, view_above
from crawlerproj.rules.verdict import is_loss
from crawlerproj.store.cache import ResponseCache
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.view import RunView
from crawlerproj.urls import PageKeys, natural_key

# The topics of the ledger's notes, on pages that were collected before and not now.
GONE, VIEW = "gone", "view"
COMPARED = "compared"  # The topic of the notes on the run before, which is itself forgotten.
# Besides a run's rules, these change what it reads from a page that has stayed the same.
_READING = ("content", "select", "extract", "rows", "data", "comments", "render")
_NOT_ASKED = LIMITING_REASONS | {Reason.PRIVATE_ADDRESS}
_WORDS = {"new": "added", "changed": "changed", "stale": "stale"}


class Change(NamedTuple):
    kind: str  # added, changed, stale, gone or view; for one page also unchanged or not collected
    url: str
    why: str = ""
    fields: Sequence[FieldChange] = ()
    lines: Sequence[str] = ()  # Only from `page_change`.


class Missing(NamedTuple):
    """A page that was collected before, and not in this run."""

    key: str
    url: str
    entry: Entry | None
    as_view: str  # Why it now counts as a view, if it does.


def pages_missing(folder: Folder, run: RunInfo) -> Iterator[Missing]:
    before = folder.runs.latest_good()
    view, earlier = folder.view(run.id), folder.view(before.id if before else run.id)
    keys = PageKeys(Options.model_validate(run.options).ignore_params)
    for key, url, entry in ResponseCache(folder.database, run.id).missing():
        as_view = ""
        if entry and is_view_or_copy(entry):
            as_view = f"now {in_words(entry.fate)}"
        elif entry is None and (above := view_above(key, earlier, view, keys)):
            as_view = f"reached only through {above.url}, which is now a view"
        yield Missing(key, url, entry, as_view)


def note_changes(folder: Folder, run: RunInfo, *, asked: bool, complete: bool) -> None:
    """Records which pages of earlier runs are gone, and what the changed ones were.

    `asked` is for a run that asked the site about the pages that were stored.
    """
    answers, before = ResponseCache(folder.database, run.id), folder.runs.latest_good()
    if before:
        folder.view(run.id).earlier.keep(before.id)
        folder.chunk_ids(run.id).inherit(before.id)
        folder.runs.note(run.id, COMPARED, _basis(before, run) | {"saw_all": complete})
    # Under other rules, a page that wasn't met may only be out of reach.
    whole = asked and complete and before is not None and before.rules == run.rules
    view, keys = folder.view(run.id), PageKeys(Options.model_validate(run.options).ignore_params)
    gone, views = {}, {}
    for key, url, entry, as_view in pages_missing(folder, run):
        if as_view:
            views[key] = (url, as_view)
        elif (why := _why_gone(entry, whole)) and not _is_unread(entry, view, keys):
            gone[key] = (url, why)
    folder.runs.note(run.id, GONE, dict(gone.values()))
    folder.runs.note(run.id, VIEW, dict(views.values()))
    answers.forget([*gone, *views])
    if asked:
        answers.expire(unseen_too=whole)
    else:  # Trying rules on a few stored pages, however often, must not cost the others.
        answers.spare()


def changes(view: RunView) -> Iterator[Change]:
    """Yields a run's changes, kind by kind, in natural order of URL."""
    for change, kind in _WORDS.items():
        for page, url in view.pages_by_change(change):
            pair = view.earlier.pair(page) if change == "changed" else None
            fields = field_changes(*pair) if pair else []
            yield Change(kind, url, ", ".join(map(str, fields)), fields)
    for kind in (GONE, VIEW):
        notes = view.notes(kind)
        yield from (Change(kind, url, notes[url]) for url in sorted(notes, key=natural_key))


def page_change(view: RunView, entry: Entry | None, url: str) -> Change:
    """How one page differs from the run before. `entry` is its row in this run, if it has one."""
    url = entry.url if entry else url
    if entry is None or entry.fate.outcome is not Outcome.COLLECTED:
        for kind in (GONE, VIEW):
            if why := view.notes(kind).get(url):
                return Change(kind, url, why)
        return Change("not collected", url, in_words(entry.fate) if entry else "never seen")
    change: str = view.original(entry.id)["change"]
    if change != "changed":
        return Change(_WORDS.get(change, change), url)
    if (pair := view.earlier.pair(entry.id)) is None:
        return Change(change, url, "what it was is not kept")
    fields = field_changes(*pair)
    return Change(change, url, ", ".join(map(str, fields)), fields, line_changes(*pair))


def _basis(before: RunInfo, run: RunInfo) -> dict[str, object]:
    """When the run before began, how it ended, and the options that have changed since."""
    names = {it for it in before.rules | run.rules if before.rules.get(it) != run.rules.get(it)}
    known = before.options.keys() & _READING
    names |= {it for it in known if before.options[it] != run.options.get(it)}
    return {"started_at": before.started_at, "verdict": before.verdict, "options": sorted(names)}


def _why_gone(entry: Entry | None, whole: bool) -> str | None:
    if entry is None:
        return "no longer linked" if whole else None
    fate = entry.fate
    by_choice = fate.outcome is Outcome.TRAVERSED or fate.reason in (*LINK_REASONS, Reason.DROPPED)
    return None if by_choice and not whole else in_words(fate)


def _is_unread(entry: Entry | None, view: RunView, keys: PageKeys) -> bool:
    """Whether a URL could not be read, judged by where its redirects end.

    A site may send every URL to one page while it is down.
    """
    passed = set()
    while entry and entry.fate.outcome is Outcome.REDIRECTED and entry.id not in passed:
        passed.add(entry.id)
        entry = view.find(keys(entry.fate.detail))
    if entry is None:
        return False
    fate = entry.fate
    return fate.outcome is Outcome.QUEUED or fate.reason in _NOT_ASKED or is_loss(fate)
