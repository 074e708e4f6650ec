"""A crawl in its folder: to read, to ask, to export and to look at."""

import contextlib
import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from crawlerproj.api.frames import pages_frame, rows_frame, urls_frame
from crawlerproj.api.locations import absolute_url, locate
from crawlerproj.api.pages import Pages
from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.formats import FORMATS, with_companions
from crawlerproj.inputs.load import validated
from crawlerproj.options import Options
from crawlerproj.records import Outcome, Verdict
from crawlerproj.results.explain import explain
from crawlerproj.results.export.files import write_formats, write_formats_elsewhere
from crawlerproj.results.export.pages import StoredPages
from crawlerproj.results.report.console import plural
from crawlerproj.results.report.data import REPORT, Report, report_of
from crawlerproj.results.report.page import report_fragment
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.results.search import Passage
from crawlerproj.store.codec import damage_to
from crawlerproj.store.folder import LEDGER, Folder
from crawlerproj.store.read_only import is_read_only
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.view import RunView

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)


class Failure(NamedTuple):
    """A URL that could not be read, and the page that led to it."""

    url: str
    reason: str
    detail: str
    status: int | None
    parent: str | None


class Crawl:
    """The run that was a folder's latest when this was made. It may still be running."""

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        store: str | None = None,
        crawl_id: str | None = None,
    ) -> None:
        self._location = locate(folder, store, crawl_id)
        self.folder = self._location.path
        with self._location.open() as opened:
            self._latest = opened.runs.latest()
        self._written_report = self._read_report()  # Now, because the next run replaces it.
        self.pages = Pages(self._view)

    @property
    def verdict(self) -> str:
        """`complete`, `limited`, `incomplete`, `failed`, or `interrupted` if it hasn't ended."""
        if self._written_report:
            return str(self._written_report["verdict"])
        return str(self._run.verdict or Verdict.INTERRUPTED)

    @cached_property
    def report(self) -> Report:
        """What report.json holds. For a run that has written none, it is made from the ledger."""
        if self._written_report:
            return self._written_report
        with self._view() as view:
            report: Report = json.loads(json.dumps(report_of(self._run, self._ending(view))))
        return report

    @property
    def urls(self) -> list[str]:
        """The URLs of `pages`, in the same order."""
        with self._view() as view:
            return [url for _, url in view.page_urls()]

    @property
    def failed(self) -> list[Failure]:
        """Every URL that could not be read, dead links included."""
        with self._view() as view:
            return [
                Failure(url, str(fate.reason), fate.detail, fate.status, parent)
                for _, url, fate, _, parent, *_ in view.entries()
                if fate.outcome is Outcome.FAILED
            ]

    def to_pandas(self, table: Literal["pages", "rows", "urls"] = "pages") -> "DataFrame":
        """A row for each page, for each item that `rows` found, or for each URL with its outcome.

        The columns are those of pages.csv, rows.csv and status.csv.
        """
        if table == "pages":
            return pages_frame(self.pages)
        if table == "rows":
            return rows_frame(self.pages)
        if table != "urls":
            raise UsageError(f"table should be 'pages', 'rows' or 'urls', not {table!r}")
        with self._view() as view:
            return urls_frame(view.entries())

    def explain(self, url: str) -> str:
        """Why a URL is in or out. A path stands for that path on the first seed's origin."""
        with self._location.open() as folder:
            run = folder.runs.latest()
            if run is None:
                raise UsageError(f"The crawl in {self.folder} has not begun.")
            view = folder.view(run.id)
            return explain(view, Options.model_validate(run.options), absolute_url(view, url))

    def search(self, words: str, limit: int = 10, offset: int = 0) -> list[Passage]:
        """The passages that best match some words or a question, the best first.

        The first search builds an index, and later ones add what has been crawled since. If this
        run failed or shrank, the pages are those of the last good run, as in the folder's files.
        """
        from crawlerproj.results.search.searching import search_run

        with self._location.open() as folder:
            run = self._kept(folder)
            if run.verdict and (good := folder.runs.latest_good()) and good.id < run.id:
                run = good
            passages, backlog = search_run(folder, run, words, limit, offset)
        if backlog.damaged:
            logger.warning("The search left out %s.", plural(backlog.damaged, "damaged page"))
        return passages

    def export(
        self,
        formats: str | Iterable[str] | None = None,
        *,
        out: str | os.PathLike[str] | None = None,
    ) -> list[Path]:
        """Writes formats from the ledger, with no network. By default, those of the crawl.

        The pages are those of the last run that ended, or else of the unfinished one. They go
        to the folder `out`, or else to the crawl's own. If some are damaged, the rest are written
        before `CrawlError` is raised.
        """
        target = self.folder if out is None else Path(out).expanduser().absolute()
        in_place = target.resolve() == self.folder.resolve()
        if in_place and is_read_only(self.folder / LEDGER):
            raise UsageError(f"Can't write to {self.folder}. Export elsewhere with `out` (--out).")
        with self._location.open(lock=in_place) as folder:
            run = folder.runs.latest_good() or folder.runs.latest_with_pages()
            if run is None:
                raise UsageError(f"The crawl in {self.folder} has no pages to export.")
            options = Options.model_validate(run.options)
            if formats is not None:
                names = formats if isinstance(formats, str) else list(formats)
                options = options.model_copy(update=validated({"formats": names}))
            wanted = with_companions((FORMATS[name] for name in options.formats), dict(options))
            for form in wanted:
                form.check_installed()
            pages = StoredPages(folder.view(run.id), options, salvage=True)
            if in_place:
                write_formats(folder, pages, wanted)
            else:
                write_formats_elsewhere(target, pages, wanted)
        if pages.damaged:
            raise damage_to(sorted(pages.damaged), f"All else was written to {target}.")
        return [target / form.path for form in wanted]

    def __repr__(self) -> str:
        try:
            with self._view() as view:
                pages = plural(view.page_count(), "page")
        except CrawlError as error:  # Showing a variable must not raise.
            return f"<Crawl: {error}>"
        return f"<Crawl {self.verdict}: {pages} in {self.folder}>"

    def _repr_html_(self) -> str | None:
        """None makes a notebook show `repr`."""
        with contextlib.suppress(CrawlError), self._view() as view:
            return report_fragment(view, self._run, self._ending(view))
        return None

    @property
    def _run(self) -> RunInfo:
        if self._latest is None:
            raise UsageError(f"The crawl in {self.folder} has not begun.")
        return self._latest

    @contextlib.contextmanager
    def _view(self) -> Iterator[RunView]:
        with self._location.open() as folder:
            yield folder.view(self._kept(folder).id)

    def _kept(self, folder: Folder) -> RunInfo:
        """This run as the ledger has it now."""
        kept = folder.runs.numbered(self._run.id)
        if kept is None or kept.started_at != self._run.started_at:
            raise CrawlError(
                f"Later crawls into {self.folder} have replaced this one."
                " `open_crawl` gives the latest."
            )
        return kept

    def _ending(self, view: RunView) -> RunSummary:
        written = self._written_report or {}
        summary = RunSummary(Verdict(self.verdict), written.get("error"))
        summary.changes = Counter(written["changes"]) if written.get("changes") else None
        summary.rewrite = written.get("rewrite")
        summary.read_totals(view, Options.model_validate(self._run.options))
        return summary

    def _read_report(self) -> Report | None:
        """None if it is older than the ledger, as when the crawl was killed or still runs."""
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            report: Report = json.loads((self.folder / REPORT).read_bytes())
            timings, run = report["timings"], self._run
            if (
                timings["started_at"] == run.started_at
                and timings["seconds"] + 0.001 >= run.seconds
            ):
                return report
        return None


def open_crawl(
    folder: str | os.PathLike[str] | None = None,
    *,
    store: str | None = None,
    crawl_id: str | None = None,
) -> Crawl:
    """The crawl in a folder, or in a `store`. Raises `UsageError` if there is none.

    With `store`, the folder is where `export` writes, and can tell the `crawl_id`.
    """
    return Crawl(folder, store=store, crawl_id=crawl_id)
