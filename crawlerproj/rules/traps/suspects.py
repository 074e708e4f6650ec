"""Tells from a link alone whether it may lead to a view. That decides order, and no page's fate."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import orjson

from crawlerproj.records import Signals, ViewKind
from crawlerproj.rules.traps.addresses import Address, address_of, without_hashes
from crawlerproj.rules.traps.phrases import masked
from crawlerproj.rules.traps.tool_words import (
    ARRANGEMENTS,
    Tool,
    commands_in,
    is_about,
    kind_named,
    tab_in,
    tool_in,
)
from crawlerproj.urls import origin_of

_MOST_PARAMETERS = 7
_SUSPECT_RANK = 8
_ON_VIEW_RANK = 2
_PAGED_TOOLS = (ViewKind.SORT, ViewKind.HISTORY)  # One that was kept vouches for no later page.
_SEGMENTS_TOLD_APART = 5
_FOLDERS_TOLD_APART = _PARAMETERS_TOLD_APART = 3
_NESTED = " nested"  # Ends the name of a group whose links are on that group's own pages.


class Suspicion(NamedTuple):
    """Why a link may lead to a view."""

    kind: ViewKind
    sign: str  # What gave it away, for people.
    group: str  # Links that are sampled together have the same.
    rank: int  # Groups are sampled in this order.
    names_tool: bool = False  # By a word, where the others only have an address that isn't plain.
    is_command: bool = False  # As in `Tool`.
    may_reveal: bool = False  # It narrows a real listing, so it may be the only way to some items.
    is_per_page: bool = False  # It names a tool, and the page that links to it.
    on_view: bool = False  # The page that has the link is a view.
    turns_page: bool = False  # It leads to a later page of a view.

    @property
    def is_strong(self) -> bool:
        """Whether more speaks against the link than that its address is not plain."""
        return self.names_tool or self.on_view

    def packed(self) -> str:
        return orjson.dumps(tuple(self)).decode()


@lru_cache(maxsize=1024)
def unpacked(packed: str) -> Suspicion:
    kind, *rest = orjson.loads(packed)
    return Suspicion(ViewKind(kind), *rest)


class LinkingPage(NamedTuple):
    key: str
    signals: Signals
    suspicion: Suspicion | None = None  # Of the link that led to it.
    is_view: bool = False  # Or a suspect that says noindex, which is at best a tool with some text.
    noindex: bool = False


def tool_of(url: str, label: str = "") -> str | None:
    """The kind of view that a word in a link's address or label suggests."""
    tool = tool_in(address_of(url), label)
    return tool and tool.kind


def rank_of(key: str) -> int:
    """How far from plain an address is: 0 without a query, and more for each parameter."""
    if "?" in key:
        return min(key.count("&") + 1, _MOST_PARAMETERS)
    return int(key.endswith(("/index.html", "/index.htm", "/index.php")))


def suspicion_of(
    url: str, key: str, label: str, page: LinkingPage, is_linked: Callable[[str], bool]
) -> Suspicion | None:
    """Says why a link may lead to a view, or returns None for a plain link.

    `is_linked` says whether the crawl has met a link to some page.
    """
    found = _first_sign(url, key, label, page, is_linked)
    source = page.suspicion
    if found and source and source.group.removesuffix(_NESTED) == found.group:
        # One page's combinations can be thousands, and say nothing of other pages' links.
        return found._replace(group=found.group + _NESTED)
    return found


def _first_sign(
    url: str, key: str, label: str, page: LinkingPage, is_linked: Callable[[str], bool]
) -> Suspicion | None:
    link, source = address_of(key), address_of(page.key)
    tool = tool_in(link, label) or tab_in(link, source)
    rank = _SUSPECT_RANK + rank_of(key) + _ON_VIEW_RANK * page.is_view
    if url in page.signals.permalinks:
        names = "&".join(sorted([*link.parameters, *link.pager]))
        return Suspicion(ViewKind.PERMALINK, names, f"{origin_of(key)} #{names}", rank + 2, True)
    if _turns_page(link, source) and not (tool and tool.is_command):
        return _of_later_page(link, page, rank)
    if tool and tool.kind is ViewKind.SORT and link.parameters and not is_linked(link.bare):
        # Where a listing is only linked with its order spelt out, that is its own address.
        tool = tool if link.bare == source.bare or page.is_view else None
    if tool:
        return _of_tool(link, tool, page, rank + 2)
    if page.is_view and (link.parameters or link.revisions or _is_deep_in_tools(page)):
        return _on_view(link, rank + 1)
    names = "&".join(sorted({*link.parameters, *commands_in(link)}))
    if link.revisions:
        return Suspicion(ViewKind.REVISION, "a revision", f"{_folders(link)} at {names}", rank)
    if link.parameters and is_linked(link.bare):
        # A parameter is judged by what it does, whichever others stand beside it.
        added = link.parameters.keys() - source.parameters.keys()
        names = min(added) if link.bare == source.bare and len(added) == 1 else names
        group = f"{_folders(link)} {names}"
        return Suspicion(ViewKind.FILTER, names, group, rank + 1, may_reveal=True)
    if url in page.signals.nofollow:
        return Suspicion(ViewKind.COPY, "nofollow", f"{_folders(link)} nofollow {names}", rank)
    return None


def _turns_page(link: Address, source: Address) -> bool:
    """Whether a link leads to another page of the same listing, perhaps spelling out defaults."""
    return (
        link.bare == source.bare
        and link.is_later_page
        and link.pager != source.pager
        and link.parameters.items() >= source.parameters.items()
    )


def _is_deep_in_tools(page: LinkingPage) -> bool:
    """Whether it says noindex and was found on a view, other than as that view's next page."""
    found = page.suspicion
    return bool(page.noindex and found and found.on_view and not found.turns_page)


def _on_view(link: Address, rank: int) -> Suspicion:
    """Suspects a link on a view. Views link to every combination, so the groups are coarse."""
    namespace = "".join(link.segments[-1:]).rpartition(":")[0]
    count = min(len(link.parameters), _PARAMETERS_TOLD_APART)
    group = f"{_folders(link)} on a view {namespace} {commands_in(link)} {count}"
    kind = ViewKind.REVISION if link.revisions else ViewKind.FILTER if count else ViewKind.UNINDEXED
    return Suspicion(kind, "a view as its source", group, rank, on_view=True)


def _of_later_page(link: Address, page: LinkingPage, rank: int) -> Suspicion | None:
    """Suspects the later pages of a view. Those of a real listing are plain."""
    first = page.suspicion
    is_unindexed = page.noindex and not address_of(page.key).is_later_page
    if not (page.is_view or is_unindexed or (first and first.kind in _PAGED_TOOLS)):
        return None
    kind, named = (first.kind, first.names_tool) if first else (ViewKind.UNINDEXED, False)
    group, sign = f"{_folders(link)} later {kind}", "a later page of a view"
    return Suspicion(kind, sign, group, rank, named, on_view=True, turns_page=True)


def _of_tool(link: Address, tool: Tool, page: LinkingPage, rank: int) -> Suspicion:
    narrows = link.parameters.items() - address_of(page.key).parameters.items()
    is_filter = tool.kind is ViewKind.FILTER or (tool.kind is ViewKind.SORT and len(narrows) > 1)
    may_reveal = is_filter and tool.in_query and not page.is_view
    is_per_page = is_about(link, address_of(page.key))
    return Suspicion(
        tool.kind,
        tool.sign,
        _group_of_tool(link, tool, is_per_page=is_per_page) + " of a page" * may_reveal,
        rank,
        names_tool=True,
        is_command=tool.is_command,
        may_reveal=may_reveal,
        is_per_page=is_per_page,
        on_view=page.is_view and bool(link.parameters),
    )


def _group_of_tool(link: Address, tool: Tool, *, is_per_page: bool) -> str:
    if tool.in_query:
        where = _folders(link) if tool.kind in ARRANGEMENTS else origin_of(link.bare)
        return f"{where} {tool.sign}"
    shape = [part if kind_named(part) else "*" for part in link.segments[:_SEGMENTS_TOLD_APART]]
    # A section's own page, such as /help/log, must not share the fate of another section's tools.
    if not is_per_page or len(link.segments) > 2:
        shape[:1] = map(masked, link.segments[:1])
    return f"{origin_of(link.bare)}/{'/'.join(shape)} {tool.sign}" + " ?" * bool(link.parameters)


def _folders(link: Address) -> str:
    folders = link.segments if link.bare.endswith("/") else link.segments[:-1]
    named = masked(without_hashes("/".join(folders[:_FOLDERS_TOLD_APART])))
    return f"{origin_of(link.bare)}/{named}" + "/" * link.bare.endswith("/")
