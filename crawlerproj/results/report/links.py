"""The report's lists of failed URLs and of needless redirects, with the pages that link to them."""

from collections.abc import Iterator
from typing import NamedTuple

from crawlerproj.options import Options
from crawlerproj.records import Entry, Outcome, Reason
from crawlerproj.results.export.pages import links_of
from crawlerproj.results.links import Links, LinkStatus, Sources
from crawlerproj.results.report.console import plural
from crawlerproj.results.report.markup import escaped, link, prose, table
from crawlerproj.store.view import RunView

_MOST_FAILURES, _MOST_REDIRECTS, _MOST_SOURCES = 500, 100, 50
_OPEN_SOURCES = 5  # The rest are folded away.
_PERMANENT = (301, 308)
_CSV = "`links.csv` has every link: `crawlerproj export DIR --formats links` writes it."


class _Target(NamedTuple):
    entry: Entry
    note: str  # As HTML.


class _Listing:
    """The first of some URLs, and how many there are."""

    def __init__(self, most: int) -> None:
        self.targets: list[_Target] = []
        self.count, self._most = 0, most

    def add(self, entry: Entry, note: str) -> None:
        self.count += 1
        if self.count <= self._most:
            self.targets.append(_Target(entry, note))


def link_tables(view: RunView, options: Options) -> list[str]:
    links = links_of(view, options)
    failures, redirects = _Listing(_MOST_FAILURES), _Listing(_MOST_REDIRECTS)
    checked = [Outcome.SKIPPED] if options.check_links else []
    for entry in view.entries_that(Outcome.FAILED, Outcome.REDIRECTED, *checked):
        status, last = links.status_of(entry), links.end_of(entry)
        to = "" if last is entry else f"leads to {link(last.url)}"
        if status.outcome == Outcome.FAILED:
            failures.add(entry, ": ".join(filter(None, [to, _cause(status)])))
        elif to and entry.fate.status in _PERMANENT and entry.parent:
            redirects.add(entry, f"{to} (status {entry.fate.status})")
    keys = [links.key_of(it.entry.url) for it in (*failures.targets, *redirects.targets)]
    sources = links.sources(keys, _MOST_SOURCES)
    return [
        *table("Failed URLs", _rows(failures, links, sources)),
        *table("Redirects that links could skip", _rows(redirects, links, sources)),
    ]


def _cause(status: LinkStatus) -> str:
    if status.reason == Reason.HTTP_ERROR and status.status:
        return f"status {status.status}"
    code = f"status {status.status}" if status.status else ""
    facts = ", ".join(filter(None, [status.detail, code]))
    return prose(Reason(str(status.reason)).meaning) + (f" ({escaped(facts)})" if facts else "")


def _rows(listing: _Listing, links: Links, sources: dict[str, Sources]) -> Iterator[str]:
    for entry, note in listing.targets:
        found = sources[links.key_of(entry.url)]
        yield (
            f"<tr><td><b>{link(entry.url)}</b><div>{note}</div>"
            f'<div class="cp-note">{_linked_from(entry, found)}</div></td></tr>'
        )
    if rest := listing.count - len(listing.targets):
        more = f"The first {len(listing.targets):,} are listed, and {rest:,} are not."
        yield f'<tr><td class="cp-note">{more} {prose(_CSV)}</td></tr>'


def _linked_from(entry: Entry, sources: Sources) -> str:
    if not sources.count:
        origin = "Listed in a sitemap" if entry.depth else "A seed"
        return f"Reached from {link(entry.parent)}" if entry.parent else origin
    lines = [f"<div>{link(url)}</div>" for url in sources.urls]
    if rest := sources.count - len(sources.urls):
        lines.append(f"<div>And {rest:,} more. {prose(_CSV)}</div>")
    is_open = " open" * (sources.count <= _OPEN_SOURCES)
    summary = f"<summary>Linked from {plural(sources.count, 'page')}</summary>"
    return f"<details{is_open}>{summary}{''.join(lines)}</details>"
