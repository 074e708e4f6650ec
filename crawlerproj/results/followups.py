"""Counts a run's files and link checks, for its verdict, its summary and its reports."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from crawlerproj.records import Outcome, Reason, Verdict
from crawlerproj.results.links import ALIVE, LINK_CHECKS, UNKNOWN
from crawlerproj.results.saved_files import saved_files
from crawlerproj.rules.verdict import is_loss
from crawlerproj.store.view import RunView


@dataclass
class FileTotals:
    saved: int = 0
    bytes: int = 0
    queued: int = 0
    lost: int = 0  # Those that may exist, and could not be fetched.
    missing: dict[str, int] = field(default_factory=dict)  # By reason.
    examples: dict[str, str] = field(default_factory=dict)  # A URL for each reason.


def file_totals(view: RunView) -> FileTotals:
    totals = FileTotals()
    for file in saved_files(view):
        totals.saved += bool(file.file)
        totals.bytes += file.bytes
        totals.queued += file.fate.outcome is Outcome.QUEUED
        if reason := file.fate.reason:
            totals.lost += is_loss(file.fate)
            totals.missing[reason] = totals.missing.get(reason, 0) + 1
            totals.examples.setdefault(reason, file.url)
    return totals


def check_totals(view: RunView) -> dict[str, int]:
    """How many links to other sites are alive, broken and unknown."""
    counts = Counter(note["outcome"] for note in view.tasks(LINK_CHECKS).values())
    return {ALIVE: counts[ALIVE], "broken": counts[Outcome.FAILED], UNKNOWN: counts[UNKNOWN]}


def verdict_with_files(files: FileTotals | None, verdict: Verdict) -> Verdict:
    if files is None or verdict not in (Verdict.COMPLETE, Verdict.LIMITED):
        return verdict
    if files.lost:
        return Verdict.INCOMPLETE
    return Verdict.LIMITED if Reason.BUDGET in files.missing else verdict


def verdict_with_checks(view: RunView, verdict: Verdict) -> Verdict:
    """A run is not complete if a budget ran out before each link was checked."""
    is_cut = any(note["reason"] == Reason.BUDGET for note in view.tasks(LINK_CHECKS).values())
    return Verdict.LIMITED if is_cut and verdict is Verdict.COMPLETE else verdict


def followup_lines(files: FileTotals | None, checks: dict[str, int] | None) -> Iterator[str]:
    if files:
        queued = f", and {files.queued:,} still queued" * bool(files.queued)
        yield f"Files saved: {files.saved:,} ({files.bytes / 1e6:,.1f} MB){queued}."
        if files.missing:
            yield "Files that could not be fetched, which files-missing.csv lists:"
        for reason, count in Counter(files.missing).most_common():
            example = files.examples[reason]
            yield f"{count:>9,}  {reason}: {Reason(reason).meaning}, such as {example}"
    if checks:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in checks.items())
        where = " report.html lists the broken ones." * bool(checks["broken"])
        yield f"Links to other sites: {counts}.{where}"
