"""Ends a run: writes its files, then its report, and then closes it in the ledger."""

import contextlib
from collections import Counter
from collections.abc import Sequence

from crawlerproj.errors import CrawlError
from crawlerproj.formats import Format, with_companions
from crawlerproj.formats.table import CSV, has_long_cell
from crawlerproj.options import Options
from crawlerproj.records import Outcome, Verdict
from crawlerproj.results.changes import GONE, VIEW, note_changes
from crawlerproj.results.export.files import earlier_files, remove_gone, write_formats
from crawlerproj.results.export.pages import StoredPages
from crawlerproj.results.export.rewritten import REWRITTEN, write_rewritten
from crawlerproj.results.file_lists import DOWNLOAD_PATHS, remove_unlisted, write_file_lists
from crawlerproj.results.followups import verdict_with_checks, verdict_with_files
from crawlerproj.results.growing import verdict_with_growing
from crawlerproj.results.report.data import REPORT, STATUS, write_report, write_status
from crawlerproj.results.report.page import REPORT_PAGE, write_report_page
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.results.shrinking import shrinkage
from crawlerproj.results.sitemaps import verdict_with
from crawlerproj.rules.verdict import verdict_of
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import SHRUNK, RunInfo
from crawlerproj.store.view import RunView


def finalize_run(
    folder: Folder,
    run: RunInfo,
    options: Options,
    formats: Sequence[Format],
    *,
    interrupted: bool,
    error: str | None,
) -> RunSummary:
    """Writes a run's files and report, and returns its summary.

    A run that is interrupted, or that fails with an error, stays open to be resumed.
    """
    if error is None:
        try:
            return _write_all(folder, run, options, formats, interrupted)
        except CrawlError as failure:
            error = str(failure)
    return _report_error(folder, run, options, error)


def read_summary(folder: Folder, run: RunInfo, options: Options, error: str | None) -> RunSummary:
    """Summarises a shared run for a worker that is not the last, and so writes nothing."""
    if error:
        return RunSummary(Verdict.FAILED, error)
    try:
        stored = folder.runs.numbered(run.id)
        summary = RunSummary((stored and stored.verdict) or Verdict.INTERRUPTED, by_another=True)
        summary.read_totals(folder.view(run.id), options)
    except CrawlError as failure:
        return RunSummary(Verdict.FAILED, str(failure))
    return summary


def _write_all(
    folder: Folder, run: RunInfo, options: Options, formats: Sequence[Format], interrupted: bool
) -> RunSummary:
    view = folder.view(run.id)
    summary = RunSummary(Verdict.INTERRUPTED)
    summary.read_totals(view, options)
    if not interrupted:
        summary.verdict = verdict_with(summary.sitemaps, verdict_of(summary.fates))
        summary.verdict = verdict_with_growing(summary.growing, summary.verdict)
    if summary.verdict not in (Verdict.INTERRUPTED, Verdict.FAILED):
        if shrunk := shrinkage(folder, run, options, summary):
            summary.verdict, summary.shrunk = Verdict.INCOMPLETE, shrunk._asdict()
            folder.runs.note(run.id, SHRUNK, summary.shrunk)
        else:
            _compare_with_last_run(folder, run, options, view, summary)
    # Half a crawl doesn't replace a whole one.
    is_half = summary.shrunk or (interrupted and folder.runs.latest_good())
    if summary.outcomes[Outcome.COLLECTED] and not is_half:
        pages = StoredPages(view, options)
        formats = with_companions(formats, dict(options))
        write_formats(folder, pages, formats)
        remove_gone(folder, pages, formats)
        summary.files += (form.path for form in formats)
        summary.long_cells = CSV in formats and has_long_cell(pages)
        if options.rewrite and not interrupted:
            model = str(options.llm_model)
            summary.rewrite = write_rewritten(folder, run.id, pages, model)
            summary.files.append(REWRITTEN)
    if summary.downloads and not is_half:
        _list_downloads(folder, view, options, summary)
    if options.check_links:
        summary.verdict = verdict_with_checks(view, summary.verdict)
    write_status(folder, view.entries())
    write_report(folder, run, summary)
    write_report_page(folder, run, summary)
    summary.files += (STATUS, REPORT, REPORT_PAGE)
    summary.earlier_files = earlier_files(folder, summary.files)
    if not interrupted:
        folder.runs.end(run.id, summary.verdict)
    return summary


def _list_downloads(folder: Folder, view: RunView, options: Options, summary: RunSummary) -> None:
    assert summary.downloads
    summary.verdict = verdict_with_files(summary.downloads, summary.verdict)
    if summary.outcomes[Outcome.COLLECTED] or summary.downloads.saved or summary.downloads.missing:
        write_file_lists(folder, view)
        if _has_asked(options) and _has_seen_all(summary):
            remove_unlisted(folder, view)
        summary.files += (path for path in DOWNLOAD_PATHS if (folder.path / path).exists())


def _has_asked(options: Options) -> bool:
    return options.cache in ("revalidate", "off")


def _has_seen_all(summary: RunSummary) -> bool:
    # A sitemap with a flaw may have been the only way to some pages.
    flawed = any(note["detail"] and note["named_by"] for note in summary.sitemaps)
    return summary.verdict is Verdict.COMPLETE and not flawed


def _compare_with_last_run(
    folder: Folder, run: RunInfo, options: Options, view: RunView, summary: RunSummary
) -> None:
    if folder.runs.latest_good():
        note_changes(folder, run, asked=_has_asked(options), complete=_has_seen_all(summary))
        left = Counter({kind: len(view.notes(kind)) for kind in (GONE, VIEW)})
        summary.changes = view.changes() + left


def _report_error(folder: Folder, run: RunInfo, options: Options, error: str) -> RunSummary:
    """Reports a failed run as far as the disk allows, so that no earlier report passes for it."""
    summary = RunSummary(Verdict.FAILED, error)
    with contextlib.suppress(CrawlError):
        folder.reopen()
        summary.read_totals(folder.view(run.id), options)
        folder.check_free([REPORT, REPORT_PAGE])
        with folder.writing():
            (folder.path / REPORT).unlink(missing_ok=True)
            (folder.path / REPORT_PAGE).unlink(missing_ok=True)
        write_report(folder, run, summary)
        write_report_page(folder, run, summary)
    return summary
