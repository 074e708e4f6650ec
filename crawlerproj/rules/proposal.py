"""Proposes `target` and `delimiter` from a sample's patterns and links.

In doubt a rule is made wider: a wasted request costs less than a lost page.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from crawlerproj.rules.patterns import Groups, Pattern

_ORIGIN = "^https?://[^/]+"
_LISTING_WORDS = re.compile(
    r"[/?&](?:tags?|categor(?:y|ies)|authors?|archives?|search|calendar|sort|order|filter)\b",
    re.IGNORECASE,
)
_FEWEST_DETAILS = 3
_LARGEST_TO_SMALLEST = 4
_MOST_NAMED_KINDS = 4  # A site with more is a manual or the like, with no one kind of page.
_SITE_WIDE = 0.8  # The share of pages that carry a link, if it is part of the menu.


@dataclass(frozen=True)
class Sample:
    seeds: Sequence[str]
    groups: Groups
    links: Mapping[str, Collection[str]]  # Of each page that was read.
    parents: Mapping[str, str | None]  # For every URL that a crawl could fetch, in `groups` or not.

    def chain(self, url: str) -> Iterator[str]:
        """The URLs that led here, nearest first, and none that is a seed."""
        passed = {url}
        while (parent := self.parents.get(url)) and parent not in passed:
            if parent in self.seeds:
                return
            passed.add(url := parent)
            yield url


def detail_patterns(sample: Sample) -> list[Pattern]:
    """The patterns that look like a site's items. Empty if none stands out."""
    groups = sample.groups
    paths = {(pattern.host, pattern.segments) for pattern in groups if not pattern.names}
    sizes = {
        pattern: len(members)
        for pattern, members in groups.items()
        if len(members) >= _FEWEST_DETAILS
        and not (pattern.is_paging or _LISTING_WORDS.search(str(pattern)))
        and any(seen.url in sample.links or not seen.opened for seen in members)
        and not (pattern.names and _is_variant(pattern, paths))
    }
    listings = _listings(sample, sizes)
    details = [pattern for pattern in sizes if pattern not in listings]
    details = [pattern for pattern in details if _is_by_a_seed(pattern, sample)] or details
    if sum(not pattern.is_numbered for pattern in details) > _MOST_NAMED_KINDS:
        return []
    largest = max((sizes[pattern] for pattern in details), default=0)
    if any(sizes[pattern] == largest and _is_whole_folder(pattern) for pattern in details):
        return []
    return [pattern for pattern in details if sizes[pattern] * _LARGEST_TO_SMALLEST > largest]


def target_for(patterns: Sequence[Pattern], sample: Sample) -> str:
    """The plainest regex that takes all of these patterns' URLs, and the fewest others."""
    branches = []
    for pattern in patterns:
        own = {seen.url for seen in sample.groups[pattern]}
        body = pattern.regex()
        # An open end comes first: the first link to a page may carry a tracking parameter.
        ends = ["(&|$)" if pattern.names else r"(\?|$)", "$"]
        starts = ["", _ORIGIN] if pattern.segments[0][:1].isalpha() else [_ORIGIN]
        choices = [start + body + end for start in starts for end in ends]
        choices.append(_past_ignored_parameters(pattern))
        branches.append(min(choices, key=lambda regex: _errors(regex, own, sample.parents)))
    return _either(branches)


def delimiter_for(wanted: Collection[str], sample: Sample) -> str | None:
    """Keeps each section that may lead to a wanted URL. None if that would keep nothing out."""
    carriers = Counter(url for links in sample.links.values() for url in set(links))
    telling = {url for url in wanted if carriers[url] < _SITE_WIDE * len(sample.links)}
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
    regex = _either(_ORIGIN + section for section in sorted(kept))
    keeps = re.compile(regex).search
    refuses_some = any(not keeps(url) for url in sample.parents if url not in sample.seeds)
    return regex if refuses_some and all(map(keeps, needed)) else None


def _listings(sample: Sample, sizes: Mapping[Pattern, int]) -> set[Pattern]:
    """The patterns whose pages, on average, each brought several URLs of one other pattern."""
    pattern_of = {seen.url: p for p, members in sample.groups.items() for seen in members}
    read = Counter(pattern_of.get(url) for url in sample.links)
    brought = Counter(
        (parent, pattern)
        for pattern in sizes
        for seen in sample.groups[pattern]
        if seen.parent and seen.parent not in sample.seeds
        if (parent := pattern_of.get(seen.parent)) and parent != pattern
    )
    return {
        parent
        for (parent, child), count in brought.items()
        if count >= 2 * read[parent] and 2 * sizes[child] > sizes.get(parent, 0)
    }


def _is_variant(pattern: Pattern, paths: Collection[tuple[str, tuple[str, ...]]]) -> bool:
    """Whether its query only changes how a page is shown, as in `/item/{n}?print=1`."""
    has_id = any(name.lower().endswith("id=") for name in pattern.names)
    path = Pattern(pattern.host, pattern.segments, (), pattern.pinned)
    return path.varies and not has_id and (pattern.host, pattern.segments) in paths


def _is_whole_folder(pattern: Pattern) -> bool:
    """Whether it is just any name at the top of a site, as in a flat manual."""
    return len(pattern.parts) == 1 and not pattern.is_numbered


def _is_by_a_seed(pattern: Pattern, sample: Sample) -> bool:
    """Whoever starts at `/docs/` or `/Feats.aspx` is after what lies there."""
    stems = tuple(seed.partition("?")[0].removesuffix("index.html") for seed in sample.seeds)
    return all(seen.url.startswith(stems) for seen in sample.groups[pattern])


def _past_ignored_parameters(pattern: Pattern) -> str:
    path, _, query = pattern.regex().partition(r"\?")
    if not query:
        return f"{_ORIGIN}{path}([?;]|$)"
    pairs = "&(.*&)?".join(re.split(r"&(?!\])", query))  # No lookahead, which RE2 lacks.
    return rf"{_ORIGIN}{path}(;[^?]*)?\?(.*&)?{pairs}(&|$)"


def _errors(regex: str, own: Collection[str], urls: Iterable[str]) -> tuple[int, int]:
    """How many of its own URLs a regex misses, and how many others it takes."""
    finds = re.compile(regex).search
    return sum(not finds(url) for url in own), sum(
        1 for url in urls if url not in own and finds(url)
    )


def _either(regexes: Iterable[str]) -> str:
    branches = list(dict.fromkeys(regexes))
    paths = [regex.removeprefix(_ORIGIN + "/") for regex in branches if regex.startswith(_ORIGIN)]
    if len(paths) < 2:
        return "|".join(branches)
    loose = [regex for regex in branches if not regex.startswith(_ORIGIN)]
    return "|".join([*loose, f"{_ORIGIN}/({'|'.join(paths)})"])
