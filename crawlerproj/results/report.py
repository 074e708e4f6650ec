"""report.json and status.csv."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from crawlerproj import __version__
from crawlerproj.formats.table import csv_rows
from crawlerproj.records import Entry, timestamp
from crawlerproj.results.ending import Ending
from crawlerproj.results.files import write_file
from crawlerproj.results.views import views_by_kind
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo

REPORT = "report.json"
STATUS = "status.csv"
_COLUMNS = ("url", "outcome", "reason", "detail", "status", "depth", "parent")

Report = dict[str, Any]


def report_of(run: RunInfo, ending: Ending) -> Report:
    reasons: Counter[str] = Counter()
    for fate, count in ending.fates.items():
        if fate.reason:
            reasons[fate.reason] += count
    return {
        "verdict": ending.verdict,
        "error": ending.error,
        "counts": dict(ending.outcomes.most_common()),
        "reasons": dict(reasons.most_common()),
        "changes": ending.changes,
        "traps": ending.branches,
        "views": views_by_kind(ending.fates),
        "probes": ending.probes,
        "sitemaps": ending.sitemaps,
        "unmatched_selectors": ending.unmatched,
        "classification": ending.classification,
        "rewrite": ending.rewrite,
        "requests": ending.requests,
        "timings": {
            "started_at": run.started_at,
            "ended_at": timestamp(),
            "seconds": round(run.seconds, 3),
        },
        "options": run.options,
        "version": __version__,
    }


def write_report(folder: Folder, run: RunInfo, ending: Ending) -> None:
    write_file(folder, REPORT, [json.dumps(report_of(run, ending), indent=2).encode(), b"\n"])


def write_status(folder: Folder, entries: Iterable[Entry]) -> None:
    write_file(folder, STATUS, csv_rows(_COLUMNS, _rows(entries)))


def _rows(entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
    return ((entry.url, *entry.fate, entry.depth, entry.parent) for entry in entries)
