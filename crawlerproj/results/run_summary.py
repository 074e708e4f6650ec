"""How a run ended: what the report and the summary are both made from."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from crawlerproj.options import Options
from crawlerproj.records import Entry, Fate, Outcome, Verdict
from crawlerproj.results.categories import Classification, classification_of
from crawlerproj.results.followups import FileTotals, check_totals, file_totals
from crawlerproj.results.growing import GROWING
from crawlerproj.results.selectors import unmatched_selectors
from crawlerproj.results.sitemaps import SitemapNote, sitemap_notes
from crawlerproj.results.traps import StoppedBranch, stopped_branches
from crawlerproj.store.runs import SHRUNK
from crawlerproj.store.view import RunView


@dataclass
class RunSummary:
    verdict: Verdict
    error: str | None = None
    by_another: bool = False  # Another worker ends the run, and writes the files.
    fates: Counter[Fate] = field(default_factory=Counter)
    examples: dict[Fate, Entry] = field(default_factory=dict)
    requests: int = 0
    probes: int = 0
    sitemaps: list[SitemapNote] = field(default_factory=list)
    branches: list[StoppedBranch] = field(default_factory=list)
    unmatched: list[dict[str, str]] = field(default_factory=list)
    growing: dict[str, str] = field(default_factory=dict)  # Why each may have more, by URL.
    changes: Counter[str] | None = None  # None for a folder's first run.
    shrunk: dict[str, int] = field(default_factory=dict)  # Pages `found` and `before`, if too few.
    classification: Classification | None = None
    rewrite: dict[str, Any] | None = None
    downloads: FileTotals | None = None
    link_checks: dict[str, int] | None = None
    files: list[str] = field(default_factory=list)
    long_cells: bool = False  # Whether pages.csv has a cell that Excel can't hold.
    earlier_files: list[str] = field(default_factory=list)

    @property
    def outcomes(self) -> Counter[Outcome]:
        outcomes: Counter[Outcome] = Counter()
        for fate, count in self.fates.items():
            outcomes[fate.outcome] += count
        return outcomes

    @property
    def shrink_notice(self) -> str:
        """Says why the earlier page files were kept. Empty unless the run found too few pages."""
        if not self.shrunk:
            return ""
        return (
            f"It found {self.shrunk['found']:,} of the {self.shrunk['before']:,} pages before, so"
            " the earlier page files stay. If the site has really shrunk, pass `allow_shrink`."
        )

    def read_totals(self, view: RunView, options: Options) -> None:
        """Fills in the counts and notes that the ledger has for the run."""
        self.fates, self.examples = view.fates()
        self.shrunk = view.notes(SHRUNK)
        self.growing = view.notes(GROWING)
        self.requests = view.requests()
        self.probes = view.probes()
        self.downloads = file_totals(view) if options.download else None
        self.link_checks = check_totals(view) if options.check_links else None
        self.sitemaps = sitemap_notes(view)
        self.branches = stopped_branches(view, self.fates)
        if self.outcomes[Outcome.COLLECTED]:
            self.unmatched = unmatched_selectors(view, options)
            if options.classify != "off":
                self.classification = classification_of(view.originals())
