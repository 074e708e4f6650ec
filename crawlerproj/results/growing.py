"""The rendered pages that were read before they had stopped growing."""

from collections.abc import Iterator, Mapping

from crawlerproj.records import Verdict

GROWING = "growing pages"  # The topic of the ledger's notes: why, by URL.
_LISTED = 5


def verdict_with_growing(pages: Mapping[str, str], verdict: Verdict) -> Verdict:
    return Verdict.LIMITED if pages and verdict is Verdict.COMPLETE else verdict


def growing_lines(pages: Mapping[str, str]) -> Iterator[str]:
    if pages:
        yield "These pages may have more than was read. A higher `scroll` or `timeout` reads on:"
    yield from (f"  {url}: {why}" for url, why in sorted(pages.items())[:_LISTED])
    if len(pages) > _LISTED:
        yield f"  and {len(pages) - _LISTED:,} more, which report.json lists"
