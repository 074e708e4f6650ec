"""Chooses the patterns of a sample that `target` should take, and proposes a `delimiter`.

In doubt a rule is made wider: a wasted request costs less than a lost page.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from crawlerproj.rules.listings import listing_patterns
from crawlerproj.rules.patterns import Pattern
from crawlerproj.rules.sample import Sample
from crawlerproj.rules.target_regex import ORIGIN, comments_on, either, target_for
from crawlerproj.rules.traps.suspects import tool_of

_DATA = re.compile(r"\.(?:atom|csv|gz|json|pdf|rss|xml|zip)$")
_FEWEST_DETAILS = 3
_MOST_PARAMETERS = 4
_MOST_NAMED_KINDS = 4  # A site with more is a manual or the like, with no one kind of page.
_MOST_LEFT_OUT = 0.25  # Of the possible items that a target takes.


def detail_patterns(sample: Sample) -> list[Pattern]:
    """The patterns that look like a site's items. Empty if none stands out."""
    groups = sample.groups
    possible = {
        p: urls for p, urls in possible_items(sample).items() if not _are_tools(urls, sample)
    }
    details = [pattern for pattern, urls in possible.items() if _is_a_kind(pattern, urls, sample)]
    if by_a_seed := [pattern for pattern in details if _is_by_a_seed(pattern, sample)]:
        details = by_a_seed
        possible = {p: urls for p, urls in possible.items() if _is_by_a_seed(p, sample)}
    comments = [pattern for pattern in possible if comments_on(pattern, details)]
    details = [pattern for pattern in details if pattern not in comments]
    possible = {pattern: urls for pattern, urls in possible.items() if pattern not in comments}
    if not details or _is_a_manual(details, sample):
        return []
    takes = re.compile(target_for(details, sample)).search
    taken = Counter(bool(takes(url)) for urls in possible.values() for url in urls)
    if taken[False] > max(_FEWEST_DETAILS, _MOST_LEFT_OUT * taken[True]):
        return []
    return sorted(details, key=lambda pattern: -len(groups[pattern]))


def possible_items(sample: Sample) -> dict[Pattern, list[str]]:
    """The URLs that are no seed, listing or data file, and not in the site's menu, by pattern."""
    listings = listing_patterns(sample)
    ruled_out = {*sample.seeds, *sample.menu}
    return {
        pattern: urls
        for pattern, members in sample.groups.items()
        if pattern not in listings and (sample.read(pattern) or not _DATA.search(str(pattern.path)))
        if (urls := [seen.url for seen in members if seen.url not in ruled_out])
    }


def patterns_like(examples: Collection[str], sample: Sample) -> list[Pattern]:
    """The patterns of these URLs, and those of other items in the same folders at any depth."""
    chosen = [
        pattern if len(members) > 1 else _widened(pattern)
        for pattern, members in sample.groups.items()
        if any(seen.url in examples for seen in members)
    ]
    relatives = [
        pattern
        for pattern, urls in possible_items(sample).items()
        if any(_is_related(pattern, urls[0], example) for example in chosen)
        or any(_is_wider(pattern, url, sample) for url in examples)
    ]
    return list(dict.fromkeys([*chosen, *relatives]))


def delimiter_for(wanted: Collection[str], sample: Sample) -> str | None:
    """A regex for the sections that may lead to a wanted URL. None if it would keep nothing out."""
    telling = set(wanted) - sample.menu
    leads = {url for url, links in sample.links.items() if not telling.isdisjoint(links)}
    needed = {*wanted, *leads}
    needed.update(step for url in list(needed) for step in sample.chain(url))
    needed.difference_update(sample.seeds)

    sections: dict[str, list[str]] = {}
    for pattern, members in sample.groups.items():
        sections.setdefault(pattern.section_regex(), []).extend(seen.url for seen in members)
    opened = {seen.url for members in sample.groups.values() for seen in members if seen.opened}
    kept = {name for name, urls in sections.items() if needed & {*urls} or not opened & {*urls}}
    kept.update(
        pattern.section_regex()
        for pattern, members in sample.groups.items()
        if pattern.is_paging
        and any(s.parent in needed or s.parent in sample.seeds for s in members)
    )
    # The links of views are not known, and a listing's later page may be one.
    kept.update(view.section_regex() for view in sample.view_patterns)
    kept.update(
        pattern.fixed_regex()
        for pattern, members in sample.groups.items()
        if pattern.is_open(pattern.name_at) and any(seen.url in telling for seen in members)
    )
    kept = {one for one in kept if not any(_is_inside(one, other) for other in kept)}
    regex = either(ORIGIN + section for section in sorted(kept))
    keeps = re.compile(regex).search
    refuses_some = any(not keeps(url) for url in sample.parents if url not in sample.seeds)
    return regex if refuses_some and all(map(keeps, needed)) else None


def _widened(pattern: Pattern) -> Pattern:
    """The pattern of a lone URL, with any name in place of its own."""
    if pattern.names and pattern.varies:
        return pattern
    at = len(pattern.parts) - 1 if pattern.names else pattern.name_at
    return pattern.opened_at(at) if pattern.can_open(at) else pattern


def _is_related(pattern: Pattern, url: str, example: Pattern) -> bool:
    """Whether a pattern, of which `url` is one, differs from the example's only in names."""
    if pattern.kinds != example.kinds or bool(pattern.names) != bool(example.names):
        return False
    if example.names:  # The same script, with fewer or more parameters around the last.
        return pattern.path == example.path and example.names[-1] in pattern.names
    if not (example.name_at and example.can_open(example.name_at)):
        return False
    return _holds_at_any_depth(example.opened_at(example.name_at), url)


def _is_wider(pattern: Pattern, url: str, sample: Sample) -> bool:
    """Whether a pattern would hold this URL but for its depth, or the shape of its name."""
    own = sample.pattern_of[url]
    if not pattern.name_at or (pattern.kinds, pattern.pinned) != (own.kinds, own.pinned):
        return False
    return not (pattern.names or own.names) and _holds_at_any_depth(pattern, url)


def _is_inside(section: str, other: str) -> bool:
    """Whether the regex of one section takes nothing that the other's does not."""
    if section == other or not other.endswith("/"):
        return False
    plain_start = re.split(r"[\\\[(]", section)[0]
    return section.startswith(other) or bool(re.match(other, plain_start))


def _are_tools(urls: Collection[str], sample: Sample) -> bool:
    """Whether all these URLs name a tool, such as `diff`, and no read page of them has prose."""
    return all(tool_of(url) and not sample.prose.get(url) for url in urls)


def _is_a_kind(pattern: Pattern, urls: Collection[str], sample: Sample) -> bool:
    """Whether a pattern has enough URLs, and they may be pages with something to collect."""
    members = sample.groups[pattern]
    # Unread URLs are likely tools if only views link to them, or they have many parameters.
    may_be_pages = bool(sample.read(pattern)) or (
        len(pattern.names) <= _MOST_PARAMETERS
        and any(not seen.opened and seen.parent not in sample.views for seen in members)
    )
    return (
        len(members) >= _FEWEST_DETAILS
        and (len(urls) >= _FEWEST_DETAILS or not pattern.is_only_names)
        and may_be_pages
    )


def _is_a_manual(details: Sequence[Pattern], sample: Sample) -> bool:
    """Whether the site's pages lie in many folders, or all at its top, so that all are wanted."""
    largest = max(details, key=lambda pattern: len(sample.groups[pattern]))
    if len(largest.parts) == 1 and not largest.is_numbered:
        return True
    named = [pattern for pattern in details if not pattern.is_numbered]
    folders = {
        pattern.fixed_regex()
        for pattern in named
        if not pattern.is_only_names
        and not any(_is_nested_in(pattern, other, sample) for other in details)
    }
    # A shop's categories look like a manual's chapters, but are listed in numbered pages.
    patterns = (*sample.groups, *sample.view_patterns)
    if not any(p.is_paging or (p.names and p.is_numbered) for p in patterns):
        folders.update(
            seen.url.rstrip("/").rpartition("/")[0]
            for pattern in named
            if pattern.is_only_names
            for seen in sample.groups[pattern]
            if seen.url not in sample.seeds
        )
    return len(folders) > _MOST_NAMED_KINDS


def _is_nested_in(pattern: Pattern, other: Pattern, sample: Sample) -> bool:
    """Whether a pattern is the other one with more folders."""
    url = sample.groups[pattern][0].url
    is_deeper = pattern.name_at > other.name_at and other.varies and not other.names
    return is_deeper and _holds_at_any_depth(other, url)


def _holds_at_any_depth(pattern: Pattern, url: str) -> bool:
    return bool(re.match(ORIGIN + pattern.nested_regex(), url))


def _is_by_a_seed(pattern: Pattern, sample: Sample) -> bool:
    """Whether a pattern lies by a seed. Whoever starts at `/docs/` is after what lies there."""
    stems = tuple(seed.partition("?")[0].removesuffix("index.html") for seed in sample.seeds)
    return all(seen.url.startswith(stems) for seen in sample.groups[pattern])
