"""The one way in which a run ends: files, then the report, then the run's own end."""

import contextlib
from collections import Counter
from collections.abc import Sequence

from crawlerproj.errors import CrawlError
from crawlerproj.formats import Format
from crawlerproj.options import Options
from crawlerproj.records import Outcome, Verdict
from crawlerproj.results.changes import GONE, VIEW, note_gone
from crawlerproj.results.export.files import earlier_files, remove_gone, write_formats
from crawlerproj.results.export.pages import StoredPages
from crawlerproj.results.export.rewritten import REWRITTEN, write_rewritten
from crawlerproj.results.report.data import REPORT, STATUS, write_report, write_status
from crawlerproj.results.report.page import REPORT_PAGE, write_report_page
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.results.sitemaps import verdict_with
from crawlerproj.rules.verdict import verdict_of
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.view import RunView


class Finale:
    def __init__(
        self, folder: Folder, run: RunInfo, options: Options, formats: Sequence[Format]
    ) -> None:
        self._folder, self._run, self._options, self._formats = folder, run, options, formats

    def conclude(self, *, interrupted: bool, error: str | None) -> RunSummary:
        """A run that is interrupted, or that fails with an error, stays open to be resumed."""
        if error is None:
            try:
                return self._write_all(interrupted)
            except CrawlError as failure:
                error = str(failure)
        return self._report_error(error)

    def as_left_by_others(self, error: str | None) -> RunSummary:
        """For a worker that is not the last, and so writes nothing."""
        if error:
            return RunSummary(Verdict.FAILED, error)
        try:
            run = self._folder.runs.numbered(self._run.id)
            summary = RunSummary((run and run.verdict) or Verdict.INTERRUPTED, by_another=True)
            summary.read_totals(self._folder.view(self._run.id), self._options)
        except CrawlError as failure:
            return RunSummary(Verdict.FAILED, str(failure))
        return summary

    def _write_all(self, interrupted: bool) -> RunSummary:
        folder, view = self._folder, self._folder.view(self._run.id)
        summary = RunSummary(Verdict.INTERRUPTED)
        summary.read_totals(view, self._options)
        if not interrupted:
            summary.verdict = verdict_with(summary.sitemaps, verdict_of(summary.fates))
        if summary.verdict not in (Verdict.INTERRUPTED, Verdict.FAILED):
            self._compare(view, summary)
        # Half a crawl doesn't replace a whole one.
        if summary.outcomes[Outcome.COLLECTED] and not (interrupted and folder.runs.latest_good()):
            pages = StoredPages(view, self._options)
            write_formats(folder, pages, self._formats)
            remove_gone(folder, pages, self._formats)
            summary.files += (form.path for form in self._formats)
            if self._options.rewrite and not interrupted:
                model = str(self._options.llm_model)
                summary.rewrite = write_rewritten(folder, self._run.id, pages, model)
                summary.files.append(REWRITTEN)
        write_status(folder, view.entries())
        write_report(folder, self._run, summary)
        write_report_page(folder, self._run, summary)
        summary.files += (STATUS, REPORT, REPORT_PAGE)
        summary.earlier_files = earlier_files(folder, summary.files)
        if not interrupted:
            folder.runs.end(self._run.id, summary.verdict)
        return summary

    def _compare(self, view: RunView, summary: RunSummary) -> None:
        asked = self._options.cache in ("revalidate", "off")
        # A sitemap with a flaw may have been the only way to some pages.
        flawed = any(note["detail"] and note["named_by"] for note in summary.sitemaps)
        complete = summary.verdict is Verdict.COMPLETE and not flawed
        if self._folder.runs.latest_good():
            note_gone(self._folder, self._run, asked=asked, complete=complete)
            left = Counter({kind: len(view.notes(kind)) for kind in (GONE, VIEW)})
            summary.changes = view.changes() + left

    def _report_error(self, error: str) -> RunSummary:
        """As far as the disk allows. An earlier run's report must not pass for this one's."""
        folder, summary = self._folder, RunSummary(Verdict.FAILED, error)
        with contextlib.suppress(CrawlError):
            folder.reopen()
            summary.read_totals(folder.view(self._run.id), self._options)
            folder.check_free([REPORT, REPORT_PAGE])
            with folder.writing():
                (folder.path / REPORT).unlink(missing_ok=True)
                (folder.path / REPORT_PAGE).unlink(missing_ok=True)
            write_report(folder, self._run, summary)
            write_report_page(folder, self._run, summary)
        return summary
