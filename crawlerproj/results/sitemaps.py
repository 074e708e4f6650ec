"""What became of each sitemap, and what that means for the verdict."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import TypedDict

from crawlerproj.records import Entry, Verdict
from crawlerproj.rules.sitemaps import is_likely_sitemap
from crawlerproj.store.view import SITEMAPS, RunView

_LISTED = 5


class State(StrEnum):
    READ = "read"
    CUT = "cut"  # At one of the protocol's limits, or one of ours on indexes.
    UNREAD = "unread"  # The crawl ended before it was fetched.
    MISSING = "missing"  # Nothing named it, and it isn't there.
    UNUSABLE = "unusable"  # For a reason that another try would not change.
    FAILED = "failed"  # For a transient reason.


class SitemapNote(TypedDict):
    url: str
    state: State
    detail: str
    named_by: str | None  # A robots.txt or an index.
    level: int  # Indexes above it.
    place: int
    urls: int  # Of pages.
    requests: int


def sitemap_notes(view: RunView) -> list[SitemapNote]:
    return sorted(view.notes(SITEMAPS).values(), key=lambda note: note["place"])


def verdict_with(sitemaps: Sequence[SitemapNote], verdict: Verdict) -> Verdict:
    """Lowers a verdict if a sitemap wasn't read in full: it may list otherwise unlinked pages."""
    states = {note["state"] for note in sitemaps}
    if State.FAILED in states and verdict in (Verdict.COMPLETE, Verdict.LIMITED):
        return Verdict.INCOMPLETE
    if states & {State.CUT, State.UNREAD} and verdict is Verdict.COMPLETE:
        return Verdict.LIMITED
    return verdict


def sitemap_advice(entries: Iterable[Entry]) -> Iterator[str]:
    """Yields the way out for a crawl without `sitemap` whose seed seems to be one."""
    seeds = (it.url for it in entries if not it.depth and is_likely_sitemap(it.url, it.fate))
    if seed := next(seeds, None):
        yield f"If {seed} is a sitemap or a feed, add `--sitemap` to crawl the pages that it lists."


def sitemap_lines(sitemaps: Sequence[SitemapNote]) -> Iterator[str]:
    """Yields the summary's lines about sitemaps."""
    if not sitemaps:
        return
    read = sum(note["state"] in (State.READ, State.CUT) for note in sitemaps)
    if read:  # Places that were only tried are then of no interest.
        sitemaps = [note for note in sitemaps if note["state"] != State.MISSING]
    urls = sum(note["urls"] for note in sitemaps)
    yield f"Sitemaps: {read:,} of {len(sitemaps):,} read. URLs in them: {urls:,}."
    flawed = [note for note in sitemaps if note["detail"]]
    flawed.sort(key=lambda note: note["state"] != State.FAILED)
    yield from (f"  {note['url']}: {note['detail']}" for note in flawed[:_LISTED])
    if len(flawed) > _LISTED:
        yield f"  and {len(flawed) - _LISTED:,} more, which report.json lists"
