"""The one way in which a run ends: files, then the report, then the run's own end."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from crawlerproj.errors import CrawlError
from crawlerproj.formats import Format, Pages
from crawlerproj.records import Entry, Fate, Outcome, Verdict
from crawlerproj.results.files import remove_stale, write_formats
from crawlerproj.results.report import REPORT, STATUS, build_report, write_report, write_status
from crawlerproj.rules.verdict import verdict_of
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo


@dataclass
class Ending:
    """How a run ended."""

    verdict: Verdict
    fates: Counter[Fate] = field(default_factory=Counter)
    examples: dict[Fate, Entry] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    error: str | None = None


def conclude(
    folder: Folder,
    run: RunInfo,
    pages: Pages,
    formats: Sequence[Format],
    *,
    interrupted: bool,
    error: str | None,
) -> Ending:
    """A run that is interrupted, or that fails with an error, stays open to be resumed."""
    ending = Ending(Verdict.FAILED, error=error)
    if error is None:
        try:
            _write_all(folder, run, pages, formats, ending, interrupted=interrupted)
        except CrawlError as failure:
            ending.verdict, ending.error = Verdict.FAILED, str(failure)
    if ending.error:
        _report_error(folder, run, ending)
    return ending


def _write_all(
    folder: Folder,
    run: RunInfo,
    pages: Pages,
    formats: Sequence[Format],
    ending: Ending,
    *,
    interrupted: bool,
) -> None:
    view = folder.view(run.id)
    ending.fates, ending.examples = view.fates()
    ending.verdict = Verdict.INTERRUPTED if interrupted else verdict_of(ending.fates)
    has_pages = any(fate.outcome is Outcome.COLLECTED for fate in ending.fates)
    # Half a crawl doesn't replace a whole one.
    if has_pages and not (interrupted and folder.runs.latest_good()):
        write_formats(folder, pages, formats)
        remove_stale(folder, pages, formats, keep=(REPORT, STATUS))
        ending.files += (form.path for form in formats)
    write_status(folder, view.entries())
    write_report(folder, build_report(run, ending.verdict, ending.fates, view.requests(), None))
    ending.files += (STATUS, REPORT)
    if not interrupted:
        folder.runs.end(run.id, ending.verdict)


def _report_error(folder: Folder, run: RunInfo, ending: Ending) -> None:
    """As far as the disk allows. An earlier run's report must not pass for this one's."""
    with contextlib.suppress(CrawlError):
        folder.reopen()
        view = folder.view(run.id)
        ending.fates, ending.examples = view.fates()
        folder.check_free([REPORT])
        with folder.writing():
            (folder.path / REPORT).unlink(missing_ok=True)
        report = build_report(run, ending.verdict, ending.fates, view.requests(), ending.error)
        write_report(folder, report)
