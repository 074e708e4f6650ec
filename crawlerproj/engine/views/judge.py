"""Gathers what the rules need to judge whether a fetched page is a view or a canonical copy."""

from collections.abc import Iterable
from itertools import islice

from crawlerproj.engine.run import Run
from crawlerproj.engine.views.relatives import Relatives
from crawlerproj.extract import saving
from crawlerproj.records import (
    FIRST_RANK,
    MAX_HOPS,
    Fate,
    Hold,
    Link,
    Outcome,
    Reason,
    Visit,
    skipped_view,
)
from crawlerproj.results.export.pages import extract_options_for
from crawlerproj.rules.traps.addresses import address_of
from crawlerproj.rules.traps.contents import Content
from crawlerproj.rules.traps.phrases import SeenHashes, text_hash
from crawlerproj.rules.traps.suspects import Suspicion, tool_of
from crawlerproj.rules.traps.tool_words import tree_words_in
from crawlerproj.rules.traps.views import (
    Candidate,
    has_own_title,
    is_copy_of,
    title_cannot_save,
    view_of,
)
from crawlerproj.store.ledger import KnownRow, Source

_MOST_LINKS = 250


class ViewJudge:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._relatives = Relatives(run.ledger, saving.cache_key(extract_options_for(run.options)))
        self._listed = SeenHashes()  # The items that later pages of views have listed, by path.

    async def judge(self, visit: Visit, suspicion: Suspicion | None, *, noindex: bool) -> None:
        """Takes the record from a visit that is a view or a copy, or must wait to be judged."""
        assert visit.main
        lease = visit.lease
        content = Content(lease.url, lease.key, visit.main, visit.fingerprint)
        if lease.depth and not lease.stale:
            await self._compare_with_original(visit, content)
            if visit.page and (suspicion or noindex):
                await self._compare_with_relatives(visit, content, suspicion, noindex)
        if visit.page and not visit.is_view:
            self._relatives.add(content)
            for name in _lasting_names(content):
                self._relatives.name(lease.key, name)
            for name in _passing_names(content, suspicion):
                self._relatives.name(lease.key, name, replace=True)

    async def leads_on(self, visit: Visit) -> bool:
        """Whether a page links to a plain address that the crawl has not met."""
        keys = [link.key for link in visit.links if not (link.refusal or link.suspicion)]
        return bool(keys) and len(await self._run.ledger.rows_of(keys)) < len(set(keys))

    async def _compare_with_original(self, visit: Visit, content: Content) -> None:
        """The original is the page that it names as canonical, or else its URL less the query."""
        run, lease, named = self._run, visit.lease, visit.signals.canonical
        if named and (named == lease.url or run.scope.refusal(named, lease.depth)):
            named = None
        key = run.keys(named) if named else lease.key.partition("?")[0]
        if key == lease.key or "#" in lease.key:
            return
        if named and not lease.was_put_back:
            # Like a redirect's target it adds no depth, and it comes next.
            link = Link(named, key, rank=FIRST_RANK)
            await run.frontier.add([link], Source(lease.depth, lease.id))
        key, row = await self._followed(key)
        if row is None or key == lease.key:
            return
        original = (await self._relatives.among([key], {key: row})).get(key)
        if original is None:
            is_coming = row.hold in (Hold.NONE, Hold.LEASED) or (
                run.options.only and await run.postponed.let_in_now(row.id)
            )
            if row.outcome == Outcome.QUEUED and is_coming:
                visit.page, visit.waits_for = None, row.id
        elif named and is_copy_of(content, original):
            visit.page, visit.is_view = None, True
            visit.fate = Fate(Outcome.DUPLICATE, Reason.CANONICAL, original.url, visit.fate.status)

    async def _followed(self, key: str) -> tuple[str, KnownRow | None]:
        """The key and row of the page where a URL's redirects end, or of its collected twin."""
        ledger = self._run.ledger
        for _ in range(MAX_HOPS):
            row = (await ledger.rows_of([key])).get(key)
            if row is None or row.outcome not in (Outcome.REDIRECTED, Outcome.DUPLICATE):
                return key, row
            entry = await ledger.find(key)
            assert entry
            key = self._run.keys(entry.fate.detail)
        return key, None

    async def _compare_with_relatives(
        self, visit: Visit, content: Content, suspicion: Suspicion | None, noindex: bool
    ) -> None:
        run, lease, bare = self._run, visit.lease, address_of(content.key).bare
        parent = run.keys(lease.parent) if lease.parent else None
        nearest = [
            bare,
            *filter(None, [parent]),
            *self._relatives.named([*_lasting_names(content), *_passing_names(content, suspicion)]),
        ]
        if not (noindex or (suspicion and title_cannot_save(content, suspicion, visit.signals))):
            found = await self._relatives.among(nearest, await run.ledger.rows_of(nearest))
            if has_own_title(content, found.values()):
                return  # Spares most real pages the cost of all that follows.
        shown = self._keys_of(content.links())
        linked = [*shown.values(), *self._keys_of(visit.labels).values()]
        keys = [key for key in dict.fromkeys([*nearest, *linked]) if key != lease.key]
        rows = await run.ledger.rows_of(keys)
        relatives = await self._relatives.among(keys, rows)
        twins = [it.key for it in relatives.values() if it.fingerprint == content.fingerprint]
        if twins:
            # It is left to be marked a duplicate. Many real pages have expired into one text.
            close = (key in (parent, *linked) or address_of(key).bare == bare for key in twins)
            visit.is_view = any(close) or bool(suspicion and suspicion.is_strong)
            return
        items = {
            url: relatives.get(key)
            for url, key in shown.items()
            if address_of(key).bare != bare and (key in relatives or _is_unread(key, rows.get(key)))
        }
        page = Candidate(
            content,
            suspicion,
            visit.signals,
            noindex,
            list(relatives.values()),
            items,
        )
        if suspicion and suspicion.names_tool and page.new_prose:
            page.new_prose = self._relatives.unseen(page.new_prose)
        if view := view_of(page):
            visit.page, visit.is_view = None, True
            visit.fate = skipped_view(*view, visit.fate.status)
            if suspicion and suspicion.turns_page:
                listed = (text_hash(f"{bare} {url}") for url, item in items.items() if item)
                visit.lists_more = bool(self._listed.take(listed))

    def _keys_of(self, urls: Iterable[str]) -> dict[str, str]:
        inside = (url for url in dict.fromkeys(urls) if not self._run.scope.refusal(url, 0))
        return {url: self._run.keys(url) for url in islice(inside, _MOST_LINKS)}


def _lasting_names(content: Content) -> list[object]:
    """Names for the first page with a title, and the first for a file of a repository."""
    names: list[object] = [content.main.title]
    if tree_words_in(address := address_of(content.key)):
        names.append(address.without_revision)
    return names


def _passing_names(content: Content, suspicion: Suspicion | None) -> list[object]:
    """Names for the latest page with a query on a path, and the latest of a group or a sign."""
    path, query, _ = content.key.partition("?")
    return [*[path][: len(query)], *([suspicion.group, suspicion.sign] if suspicion else [])]


def _is_unread(key: str, row: KnownRow | None) -> bool:
    """Whether a link leads to a page that is still to come, and is not likely to be a view."""
    address = address_of(key)
    is_item = address.ends_in_hash and not tool_of(key)
    if row:
        return row.outcome == Outcome.QUEUED and (is_item or not row.is_suspect)
    return is_item or not (tool_of(key) or address.revisions)
