"""The one way in which a run ends: files, then the report, then the run's own end."""

import contextlib
from collections import Counter
from collections.abc import Sequence

from crawlerproj.errors import CrawlError
from crawlerproj.formats import Format
from crawlerproj.options import Options
from crawlerproj.records import Outcome, Verdict
from crawlerproj.results.changes import GONE, VIEW, note_gone
from crawlerproj.results.ending import Ending
from crawlerproj.results.files import earlier_files, remove_gone, write_formats
from crawlerproj.results.pages import StoredPages
from crawlerproj.results.report import REPORT, STATUS, write_report, write_status
from crawlerproj.results.report_page import REPORT_PAGE, write_report_page
from crawlerproj.results.rewritten import REWRITTEN, write_rewritten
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

    def conclude(self, *, interrupted: bool, error: str | None) -> Ending:
        """A run that is interrupted, or that fails with an error, stays open to be resumed."""
        if error is None:
            try:
                return self._write_all(interrupted)
            except CrawlError as failure:
                error = str(failure)
        return self._report_error(error)

    def as_left_by_others(self, error: str | None) -> Ending:
        """For a worker that is not the last, and so writes nothing."""
        if error:
            return Ending(Verdict.FAILED, error)
        try:
            run = self._folder.runs.numbered(self._run.id)
            ending = Ending((run and run.verdict) or Verdict.INTERRUPTED, by_another=True)
            ending.take_stock(self._folder.view(self._run.id), self._options)
        except CrawlError as failure:
            return Ending(Verdict.FAILED, str(failure))
        return ending

    def _write_all(self, interrupted: bool) -> Ending:
        folder, view = self._folder, self._folder.view(self._run.id)
        ending = Ending(Verdict.INTERRUPTED)
        ending.take_stock(view, self._options)
        if not interrupted:
            ending.verdict = verdict_with(ending.sitemaps, verdict_of(ending.fates))
        if ending.verdict not in (Verdict.INTERRUPTED, Verdict.FAILED):
            self._compare(view, ending)
        # Half a crawl doesn't replace a whole one.
        if ending.outcomes[Outcome.COLLECTED] and not (interrupted and folder.runs.latest_good()):
            pages = StoredPages(view, self._options)
            write_formats(folder, pages, self._formats)
            remove_gone(folder, pages, self._formats)
            ending.files += (form.path for form in self._formats)
            if self._options.rewrite and not interrupted:
                model = str(self._options.llm_model)
                ending.rewrite = write_rewritten(folder, self._run.id, pages, model)
                ending.files.append(REWRITTEN)
        write_status(folder, view.entries())
        write_report(folder, self._run, ending)
        write_report_page(folder, self._run, ending)
        ending.files += (STATUS, REPORT, REPORT_PAGE)
        ending.earlier_files = earlier_files(folder, ending.files)
        if not interrupted:
            folder.runs.end(self._run.id, ending.verdict)
        return ending

    def _compare(self, view: RunView, ending: Ending) -> None:
        asked = self._options.cache in ("revalidate", "off")
        # A sitemap with a flaw may have been the only way to some pages.
        flawed = any(note["detail"] and note["named_by"] for note in ending.sitemaps)
        complete = ending.verdict is Verdict.COMPLETE and not flawed
        if self._folder.runs.latest_good():
            note_gone(self._folder, self._run, asked=asked, complete=complete)
            left = Counter({kind: len(view.notes(kind)) for kind in (GONE, VIEW)})
            ending.changes = view.changes() + left

    def _report_error(self, error: str) -> Ending:
        """As far as the disk allows. An earlier run's report must not pass for this one's."""
        folder, ending = self._folder, Ending(Verdict.FAILED, error)
        with contextlib.suppress(CrawlError):
            folder.reopen()
            ending.take_stock(folder.view(self._run.id), self._options)
            folder.check_free([REPORT, REPORT_PAGE])
            with folder.writing():
                (folder.path / REPORT).unlink(missing_ok=True)
                (folder.path / REPORT_PAGE).unlink(missing_ok=True)
            write_report(folder, self._run, ending)
            write_report_page(folder, self._run, ending)
        return ending
