"""A folder whose ledger can't be read: telling that it is ours, and clearing it for `fresh`."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crawlerproj.formats import FORMATS, with_companions

_REPORT = "report.json"
_REPORT_KEYS = {"verdict", "counts", "timings", "options", "version"}
_PAGE_FILE = f"*-{'[0-9a-f]' * 16}.*"  # In a format's folder, a name ends in its URL's digest.


def has_own_report(folder: Path) -> bool:
    """Whether a crawl with its ledger in this folder has written a report there."""
    return _reported_options(folder) is not None


def set_aside(ledger: Path) -> Path:
    """Moves a ledger, and the files that its report vouches for, to a new folder beside them.

    Nothing is deleted, since only the ledger knew for certain which files were ours.
    """
    folder = ledger.parent
    places = (folder / f"damaged-{number}" for number in itertools.count(1))
    aside = next(place for place in places if not (place.exists() or place.is_symlink()))
    # The report and the ledger go last, so that this can be repeated after a kill.
    last = (f"{ledger.name}-wal", f"{ledger.name}-shm", _REPORT * has_own_report(folder))
    for name in [*_reported_files(folder), *last, ledger.name]:
        if name and (folder / name).is_file():
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).rename(aside / name)
    return aside


def _reported_options(folder: Path) -> dict[str, Any] | None:
    with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
        report = json.loads((folder / _REPORT).read_bytes())
        if report.keys() >= _REPORT_KEYS and not report["options"].get("store"):
            return dict(report["options"])
    return None


def _reported_files(folder: Path) -> Iterator[str]:
    if (options := _reported_options(folder)) is None:
        return
    yield from ("report.html", "status.csv")
    if options.get("rewrite"):
        yield "context.rewritten.md"
    asked = (form for form in FORMATS.values() if form.name in options.get("formats", ()))
    for form in with_companions(asked, options):
        if form.path.endswith("/"):
            yield from (form.path + file.name for file in (folder / form.path).glob(_PAGE_FILE))
        else:
            yield form.path
