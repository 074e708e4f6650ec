"""report.json and status.csv."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from crawlerproj import __version__
from crawlerproj.formats.table import csv_rows
from crawlerproj.records import TRAP_REASONS, Entry, Fate, Verdict
from crawlerproj.results.files import write_file
from crawlerproj.store.folder import Folder
from crawlerproj.store.runs import RunInfo

REPORT = "report.json"
STATUS = "status.csv"
_COLUMNS = ("url", "outcome", "reason", "detail", "status", "depth", "parent")

Report = dict[str, Any]


def build_report(
    run: RunInfo, verdict: Verdict, fates: Counter[Fate], requests: int, error: str | None
) -> Report:
    counts: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    for fate, count in fates.items():
        counts[fate.outcome.value] += count
        if fate.reason:
            reasons[fate.reason.value] += count
    return {
        "verdict": verdict.value,
        "error": error,
        "counts": dict(counts.most_common()),
        "reasons": dict(reasons.most_common()),
        "traps": [
            {"pattern": fate.detail, "reason": fate.reason, "refused": count}
            for fate, count in fates.most_common()
            if fate.reason in TRAP_REASONS
        ],
        "requests": requests,
        "timings": {
            "started_at": run.started_at,
            "ended_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": round(run.seconds, 3),
        },
        "options": run.options,
        "version": __version__,
    }


def write_report(folder: Folder, report: Report) -> None:
    write_file(folder, REPORT, [json.dumps(report, indent=2).encode(), b"\n"])


def write_status(folder: Folder, entries: Iterable[Entry]) -> None:
    write_file(folder, STATUS, csv_rows(_COLUMNS, _rows(entries)))


def _rows(entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
    return ((entry.url, *entry.fate, entry.depth, entry.parent) for entry in entries)
