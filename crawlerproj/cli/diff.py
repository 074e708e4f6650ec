"""`crawlerproj diff`."""

import argparse
import json
import sys
from collections import Counter

from crawlerproj.api.locations import absolute_url, locate
from crawlerproj.controls import without_controls
from crawlerproj.errors import UsageError
from crawlerproj.options import Options
from crawlerproj.records import Verdict
from crawlerproj.results.changes import Change, changes, page_change
from crawlerproj.store.chunk_ids import ChunkIds
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.view import RunView
from crawlerproj.urls import PageKeys


def diff(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Lists the changes on standard output, and sums them up on standard error."""
    parser.add_argument("url", nargs="?", metavar="URL", help="Show the lines of this page.")
    parser.add_argument("--json", action="store_true", help="Write JSON lines.")
    parser.add_argument(
        "--chunks", action="store_true", help="List the chunk ids to add and to delete."
    )
    typed = parser.parse_intermixed_args(arguments)
    if typed.crawl_id and not typed.url and "://" in (typed.folder or ""):
        typed.folder, typed.url = None, typed.folder
    if typed.chunks and typed.url:
        raise UsageError("--chunks lists the chunks of the whole crawl, so it takes no URL.")
    location = locate(typed.folder, typed.store, typed.crawl_id)
    with location.open() as folder:
        run, latest = folder.runs.latest_good(), folder.runs.latest()
        if run is None:
            where = location.crawl_id or location.path
            raise UsageError(
                f"No crawl in {where} has ended with pages, so there is no difference."
            )
        if typed.chunks:
            _list_chunks(folder.chunk_ids(run.id), run, as_json=typed.json)
            _name_later_run(run, latest)
            return 0
        view = folder.view(run.id)
        found = [_of_page(view, run, typed.url)] if typed.url else changes(view)
        counts: Counter[str] = Counter()
        for change in found:
            counts[change.kind] += 1
            print(_as_json(change) if typed.json else _as_text(change))
    totals = ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) or "No change"
    _sum_up(totals, run)
    _name_later_run(run, latest)
    return 0


def _of_page(view: RunView, run: RunInfo, typed: str) -> Change:
    url = absolute_url(view, typed)
    keys = PageKeys(Options.model_validate(run.options).ignore_params)
    return page_change(view, view.find(keys(url)), url)


def _list_chunks(ids: ChunkIds, run: RunInfo, *, as_json: bool) -> None:
    if not ids.are_written():
        raise UsageError(
            f"The run of {run.started_at} wrote no chunks."
            " Write them first, by `crawlerproj export` with `--formats chunks` and no `--out`."
        )
    counts: Counter[str] = Counter()
    for kind, chunks in (("add", ids.added()), ("delete", ids.deleted())):
        for name, url in chunks:
            counts[kind] += 1
            line = {"kind": kind, "id": name, "url": url}
            print(json.dumps(line) if as_json else without_controls(f"{kind:<6} {name} {url}"))
    since = ids.compared_with()
    basis = f" since the run of {since}" if since else ": no earlier run wrote chunks"
    print(f"{counts['add']:,} to add and {counts['delete']:,} to delete{basis}.", file=sys.stderr)
    if counts["delete"] and run.verdict is not Verdict.COMPLETE:
        print(
            f"This run was {run.verdict}, so some to delete may be of pages that it didn't reach.",
            file=sys.stderr,
        )


def _sum_up(totals: str, run: RunInfo) -> None:
    print(f"{totals} in the run of {run.started_at}.", file=sys.stderr)
    if run.verdict is not Verdict.COMPLETE:
        print(
            f"It was {run.verdict}, so pages that it didn't reach are not listed.", file=sys.stderr
        )


def _name_later_run(run: RunInfo, latest: RunInfo | None) -> None:
    if latest and latest.id != run.id:
        state = f"was {latest.verdict}" if latest.verdict is Verdict.INCOMPLETE else "failed"
        state = state if latest.verdict else "has not ended"
        print(f"A later run, of {latest.started_at}, {state} and is left out.", file=sys.stderr)


def _as_text(change: Change) -> str:
    why = f"  ({change.why})" if change.why else ""
    return without_controls("\n".join([f"{change.kind:<7} {change.url}{why}", *change.lines]))


def _as_json(change: Change) -> str:
    fields = {name: {"before": before, "after": after} for name, before, after in change.fields}
    line = {"kind": change.kind, "url": change.url, "why": change.why}
    more = {"fields": fields, "lines": change.lines}
    return json.dumps(line | {name: value for name, value in more.items() if value})
