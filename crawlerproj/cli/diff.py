"""`crawlerproj diff`."""

import json
import sys
from collections import Counter

from crawlerproj.api.locations import Location
from crawlerproj.controls import without_controls
from crawlerproj.errors import UsageError
from crawlerproj.records import Verdict
from crawlerproj.results.changes import Change, changes


def diff(location: Location, *, as_json: bool) -> int:
    """Lists the changes on standard output, and sums them up on standard error."""
    with location.open() as folder:
        run, latest = folder.runs.latest_good(), folder.runs.latest()
        if run is None:
            where = location.crawl_id or location.path
            raise UsageError(
                f"No crawl in {where} has ended with pages, so there is no difference."
            )
        counts: Counter[str] = Counter()
        for change in changes(folder.view(run.id)):
            counts[change.kind] += 1
            why = f"  ({without_controls(change.why)})" if change.why else ""
            print(_as_json(change) if as_json else f"{change.kind:<8}{change.url}{why}")
    totals = ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) or "No change"
    print(f"{totals} in the run of {run.started_at}.", file=sys.stderr)
    if run.verdict is not Verdict.COMPLETE:
        print(
            f"It was {run.verdict}, so pages that it didn't reach are not listed.", file=sys.stderr
        )
    if latest and latest.id != run.id:
        state = f"was {latest.verdict}" if latest.verdict is Verdict.INCOMPLETE else "failed"
        state = state if latest.verdict else "has not ended"
        print(f"A later run, of {latest.started_at}, {state} and is left out.", file=sys.stderr)
    return 0


def _as_json(change: Change) -> str:
    fields = {name: {"before": before, "after": after} for name, before, after in change.fields}
    line = {"kind": change.kind, "url": change.url, "why": change.why}
    return json.dumps(line | {"fields": fields} if fields else line)
