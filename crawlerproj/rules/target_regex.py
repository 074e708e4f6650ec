"""Writes the regex that takes the URLs of chosen patterns, sampled or not."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from crawlerproj.rules.listings import listing_patterns
from crawlerproj.rules.patterns import Pattern
from crawlerproj.rules.sample import Sample

ORIGIN = "^https?://[^/]+"
_COMMENTS = ("reviews", "comments")
_MOST_QUERIES = 2  # A path with more kinds of query is taken with any query.
_LONGEST_QUERY = 60  # So is a path with a longer query, which is too particular.


def target_for(patterns: Sequence[Pattern], sample: Sample) -> str:
    """A regex for all URLs of these patterns and their later pages, and the fewest listings."""
    listings = _unwanted(patterns, sample)
    later_pages = [p for p in sample.groups if any(_continues(p, item) for item in patterns)]
    queries = Counter(pattern.path for pattern in patterns if pattern.names)
    # Many paths with queries in one folder, as `/commit/…?id=*`, are samples of many more.
    folders = Counter(path.kind_regex() for path in queries)
    branches = [folder for folder, count in folders.items() if folder and count > _MOST_QUERIES]
    for pattern in [
        *sorted(patterns, key=lambda it: (bool(it.names), len(it.parts))),
        *later_pages,
    ]:
        own = {seen.url for seen in sample.groups.get(pattern, [])}
        if own and branches and all(map(re.compile(either(branches)).search, own)):
            continue
        is_long = len(str(pattern)) - len(str(pattern.path)) > _LONGEST_QUERY
        if is_long or (pattern.names and queries[pattern.path] > _MOST_QUERIES):
            choices = [ORIGIN + pattern.path.regex() + r"(;[^?]*)?\?"]
        else:
            choices = _regexes(pattern)
        errors = _errors(own, listings)
        branches.append(best := min(choices, key=errors))
        # Subcategories may lie unread among the items, even if `…/page/2` rules out every depth.
        deeper = pattern.deeper_regex()
        if deeper and "[^?]+" not in best and errors(f"{best}|{ORIGIN}{deeper}") == errors(best):
            branches.append(ORIGIN + deeper)
    return either(branches)


def either(regexes: Iterable[str]) -> str:
    """One regex that matches what any of these does."""
    branches = list(dict.fromkeys(regexes))
    paths = [regex.removeprefix(ORIGIN + "/") for regex in branches if regex.startswith(ORIGIN)]
    if len(paths) < 2:
        return "|".join(branches)
    loose = [regex for regex in branches if not regex.startswith(ORIGIN)]
    return "|".join([*loose, f"{ORIGIN}/({'|'.join(paths)})"])


def comments_on(pattern: Pattern, items: Iterable[Pattern]) -> bool:
    """Whether it is the reviews or comments that lie below a kind of item."""
    return any(
        item.varies and pattern.is_below(item) and pattern.segments[item.name_at + 1] in _COMMENTS
        for item in items
    )


def _unwanted(patterns: Sequence[Pattern], sample: Sample) -> list[str]:
    """The URLs of listings and comments that a regex for these patterns should not take."""
    comments = {pattern for pattern in sample.groups if comments_on(pattern, patterns)}
    listings = (listing_patterns(sample) | comments).difference(patterns)
    return [
        seen.url
        for pattern in listings
        if not any(_continues(pattern, item) or _adds_to(pattern, item) for item in patterns)
        for seen in sample.groups[pattern]
        # An item with a query is no reason to narrow the item's regex.
        if sample.pattern_of.get(seen.url.partition("?")[0], pattern) in listings
    ]


def _adds_to(pattern: Pattern, item: Pattern) -> bool:
    """Whether a pattern is an item's query with more parameters, such as a commit's branch."""
    return bool(item.names) and pattern.path == item.path and {*item.names} < {*pattern.names}


def _continues(pattern: Pattern, item: Pattern) -> bool:
    """Whether a pattern is the later pages of an item, as of a long thread."""
    same_path = item.path.covers(pattern.path) and set(item.names) <= set(pattern.names)
    return pattern.is_paging and item.varies and (same_path or pattern.is_below(item))


def _regexes(pattern: Pattern) -> list[str]:
    """The regexes that could stand for a pattern, the widest first."""
    if pattern.names:
        bodies = [_with_other_parameters(pattern), pattern.regex() + "(&|$)"]
    else:
        # The end is always open: the first link to a page may carry a tracking parameter.
        bodies = [pattern.regex() + r"(\?|$)"]
        nested = pattern.nested_regex()
        if nested != pattern.regex():
            is_folder = nested.endswith(("/", "[^?]+"))
            bodies.insert(0, nested if is_folder else nested + r"(\?|$)")
    starts = ["", ORIGIN] if pattern.segments[0][:1].isalpha() else [ORIGIN]
    choices = [start + body for body in bodies for start in starts]
    return [*choices, _past_ignored_parameters(pattern)]


def _with_other_parameters(pattern: Pattern, after_path: str = "") -> str:
    """A regex for a pattern's path and query, with any other parameters among its own."""
    path, _, query = pattern.regex().partition(r"\?")
    pairs = "&(.*&)?".join(re.split(r"&(?!\])", query))  # No lookahead, which RE2 lacks.
    return rf"{path}{after_path}\?(.*&)?{pairs}(&|$)"


def _past_ignored_parameters(pattern: Pattern) -> str:
    if not pattern.names:
        return f"{ORIGIN}{pattern.regex()}([?;]|$)"
    return ORIGIN + _with_other_parameters(pattern, "(;[^?]*)?")


def _errors(own: Collection[str], unwanted: Collection[str]) -> Callable[[str], tuple[int, int]]:
    """Scores a regex by how many of its own URLs it misses, then how many unwanted it takes."""

    def count(regex: str) -> tuple[int, int]:
        finds = re.compile(regex).search
        return sum(not finds(url) for url in own), sum(bool(finds(url)) for url in unwanted)

    return count
