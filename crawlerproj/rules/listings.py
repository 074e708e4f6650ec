"""Tells which of a sample's patterns are listings: pages that only lead to a site's items.

In doubt a pattern is no listing, since a proposed `target` leaves listings out.
"""

import re
from collections import Counter

from crawlerproj.rules.patterns import Pattern
from crawlerproj.rules.sample import Sample

_LISTING_WORDS = re.compile(
    r"[/?&](?:tags?|categor(?:y|ies)|authors?|members?|profiles?|archives?|search|calendar"
    r"|sort|order|filter)\b",
    re.IGNORECASE,
)
_DATE = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}/?$")
_FILE = re.compile(r"\.(?![sx]?html?$|php$|aspx?$|jsp$)[a-z]{1,4}$", re.IGNORECASE)
_FEWEST_LISTED = 3
_SHORTEST_ITEM = 150  # Characters of prose.
_PROSE_PER_LINK = 100  # A listing with a blurb has fewer characters for each item that it lists.


def listing_patterns(sample: Sample) -> set[Pattern]:
    """The patterns that are listings by their links, or by their address unless links deny it."""
    by_links = _bringing_others(sample)
    by_address = {pattern for pattern in sample.groups if _looks_like_a_listing(pattern, sample)}
    listings = by_links | {
        pattern for pattern in by_address if _may_list(pattern, by_address | by_links, sample)
    }
    listings |= _queries_of(listings, sample)
    return {pattern for pattern in listings if not _is_in_a_file_tree(pattern, sample)}


def _is_in_a_file_tree(pattern: Pattern, sample: Sample) -> bool:
    """Whether files are shown below it, so that any of its unread URLs may be a file too."""
    if pattern.names or not pattern.varies:
        return False
    return any(
        2 * sum(bool(_FILE.search(seen.url)) for seen in members) > len(members)
        for other, members in sample.groups.items()
        if other.is_below(pattern) and any(seen.url in sample.links for seen in members)
    )


def _bringing_others(sample: Sample) -> set[Pattern]:
    """The patterns whose pages have little prose, and each led to several URLs of one other."""
    groups = sample.groups
    brought = Counter(
        (parent, pattern)
        for pattern, members in groups.items()
        if len(members) >= _FEWEST_LISTED and not pattern.is_paging
        for seen in members
        if seen.parent and seen.parent not in sample.seeds
        if (parent := sample.pattern_of.get(seen.parent)) and parent != pattern
        if not _is_variant(pattern, parent)
    )
    return {
        parent
        for (parent, child), count in brought.items()
        if count >= 2 * len(sample.read(parent))
        and 2 * len(groups[child]) > len(groups[parent])
        and not _holds_items(parent, child, sample)
    }


def _is_variant(pattern: Pattern, parent: Pattern) -> bool:
    """Whether it only adds a query to an item's address, as `/item/{n}?colour=*` does."""
    return parent.varies and pattern.path == parent.path and len(pattern.names) > len(parent.names)


def _holds_items(parent: Pattern, child: Pattern, sample: Sample) -> bool:
    """Whether a pattern that leads to another may have items among its own pages."""
    read = sample.read(parent)
    leading = {*sample.parents.values(), *sample.menu}
    dead_ends = [url for url in read if url not in leading and not _listed(url, child, sample)]
    return len(dead_ends) > 1 or any(_has_own_prose(url, child, sample) for url in read)


def _listed(url: str, child: Pattern, sample: Sample) -> int:
    return sum(sample.pattern_of.get(link) == child for link in sample.links[url])


def _has_own_prose(url: str, child: Pattern, sample: Sample) -> bool:
    least = max(_SHORTEST_ITEM, _PROSE_PER_LINK * _listed(url, child, sample))
    return sample.prose.get(url, 0) >= least and url not in sample.menu


def _looks_like_a_listing(pattern: Pattern, sample: Sample) -> bool:
    """Whether its address is that of a later page, a tag, a date or a folder of items."""
    members = sample.groups[pattern]
    return (
        pattern.is_paging
        or bool(_LISTING_WORDS.search(str(pattern)))
        or all(_DATE.search(seen.url) for seen in members)
        or (
            not pattern.path.varies
            and any(
                other.is_below(pattern) and other.varies and not other.names
                for other, others in sample.groups.items()
                if len(others) > len(members)
            )
        )
    )


def _may_list(pattern: Pattern, suspects: set[Pattern], sample: Sample) -> bool:
    """Whether most of its read pages link to possible items, as `/archives/{n}` may not."""
    size = len(sample.groups[pattern])
    listable = {
        seen.url
        for other, members in sample.groups.items()
        if other != pattern and len(members) >= _FEWEST_LISTED
        if other not in suspects or len(members) > size
        for seen in members
    } - sample.menu
    listable |= {view for view in sample.views if view.partition("?")[0] in listable}
    if read := sample.read(pattern):
        return 2 * sum(not listable.isdisjoint(sample.links[url]) for url in read) >= len(read)
    return bool(listable)


def _queries_of(listings: set[Pattern], sample: Sample) -> set[Pattern]:
    """The unread patterns that add parameters to a listing's query, as filters do."""
    queries = [pattern for pattern in listings if pattern.names]
    return {
        pattern
        for pattern in sample.groups
        if not sample.read(pattern)
        and any(pattern.path == one.path and {*one.names} < {*pattern.names} for one in queries)
    }
