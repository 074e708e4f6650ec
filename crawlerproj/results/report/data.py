"""report.json and status.csv."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from crawlerproj import __version__
from crawlerproj.formats.table import csv_rows
from crawlerproj.records import Entry, timestamp
from crawlerproj.results.export.files import write_file
from crawlerproj.results.run_summary import RunSummary
from crawlerproj.results.views import views_by_kind
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo

REPORT = "report.json"
STATUS = "status.csv"
STATUS_COLUMNS = ("url", "outcome", "reason", "detail", "status", "depth", "parent")

Report = dict[str, Any]


def report_of(run: RunInfo, summary: RunSummary) -> Report:
    reasons: Counter[str] = Counter()
    for fate, count in summary.fates.items():
        if fate.reason:
            reasons[fate.reason] += count
    return {
        "verdict": summary.verdict,
        "error": summary.error,
        "counts": dict(summary.outcomes.most_common()),
        "reasons": dict(reasons.most_common()),
        "changes": summary.changes,
        "shrunk": summary.shrunk or None,
        "traps": summary.branches,
        "views": views_by_kind(summary.fates),
        "probes": summary.probes,
        "sitemaps": summary.sitemaps,
        "unmatched_selectors": summary.unmatched,
        "still_growing": summary.growing,
        "classification": summary.classification,
        "rewrite": summary.rewrite,
        "files": summary.downloads and asdict(summary.downloads),
        "link_checks": summary.link_checks,
        "requests": summary.requests,
        "timings": {
            "started_at": run.started_at,
            "ended_at": timestamp(),
            "seconds": round(run.seconds, 3),
        },
        "options": run.options,
        "version": __version__,
    }


def write_report(folder: Folder, run: RunInfo, summary: RunSummary) -> None:
    write_file(folder, REPORT, [json.dumps(report_of(run, summary), indent=2).encode(), b"\n"])


def write_status(folder: Folder, entries: Iterable[Entry]) -> None:
    write_file(folder, STATUS, csv_rows(STATUS_COLUMNS, status_rows(entries)))


def status_rows(entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
    return ((entry.url, *entry.fate, entry.depth, entry.parent) for entry in entries)
