"""Groups a sample of a site's URLs into patterns, such as `/catalogue/item-{n}.html`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, Self

from crawlerproj.urls import split

# Neither can occur in a resolved URL.
_NUMBER, _ANY = "\0", "\1"
_ESCAPE_OR_DIGITS = re.compile(r"(%[0-9A-Fa-f]{2})|[0-9]+")
_HASH = re.compile(r"(?=.*[a-f])(?=.*[0-9])[0-9a-f-]{20,}", re.IGNORECASE)
_PAGE_EXTENSION = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|cfm|cgi)$", re.IGNORECASE)
_PAGING = re.compile(rf"[/?&_-](?:paged?|pg|offset|ofs|start)[-_/=]?{_NUMBER}", re.IGNORECASE)
_PATH_PARAMETER = re.compile(r";[^/]*=[^/]*$")  # Such as a session id.
# A folder with such a name says what its pages are, where `kitchen` says what they are about.
_KIND_OF_PAGE = re.compile(
    r"(?:account|archive|article|author|blog|brand|collection|commit|doc|event|faq|feed|forum|issue"
    r"|item|job|member|page|post|product|profile|review|tag|thread|topic|user)s?"
    r"|(?:product-)?categor(?:y|ies)|about|blob|help|legal|news|raw|search|shop|tree|wiki|[cptu]",
    re.IGNORECASE,
)
_SPECIAL = re.compile(r"[.^$*+?()[\]{}|\\]")

_SEVERAL = 4  # So many URLs make a pattern of their own, and so many lone names a wildcard.
_MANY = 8  # So many patterns that differ in one name are one pattern.


class Sighting(NamedTuple):
    """A URL of the sample."""

    url: str
    parent: str | None = None
    opened: bool = True  # False if the sample passed it over.
    ignored: frozenset[str] = frozenset()  # Its parameters that make no other page.


@dataclass(frozen=True)
class Pattern:
    host: str
    parts: tuple[str, ...]  # The path's segments, then the query's values.
    names: tuple[str, ...]  # The query's names, each with its `=` if it has one.
    pinned: int  # How many leading segments are a seed's folder, and so stay as they are.

    @classmethod
    def literal(cls, url: str, ignored: frozenset[str] = frozenset()) -> Self:
        _, host, target = split(url)
        path, _, query = target.partition("?")
        pairs = [pair.partition("=") for pair in query.split("&") if pair]
        pairs = [pair for pair in pairs if pair[0] not in ignored]
        segments = _PATH_PARAMETER.sub("", path).split("/")[1:]
        names = tuple(name + equals for name, equals, _ in pairs)
        return cls(host, (*segments, *(value for *_, value in pairs)), names, 0)

    @classmethod
    def of(cls, url: str, seeds: Sequence[str] = (), ignored: frozenset[str] = frozenset()) -> Self:
        """The URL with its numbers left open, except in a seed's folder, like `/docs/3.12/`."""
        plain = cls.literal(url, ignored)
        pinned = max((plain._shared_folders(cls.literal(seed)) for seed in seeds), default=0)
        rest = (_shape(part) for part in plain.parts[pinned:])
        return cls(plain.host, (*plain.parts[:pinned], *rest), plain.names, pinned)

    @property
    def segments(self) -> tuple[str, ...]:
        return self.parts[: len(self.parts) - len(self.names)]

    @property
    def is_paging(self) -> bool:
        return bool(_PAGING.search(self._text()))

    @property
    def is_numbered(self) -> bool:
        return any(_NUMBER in part for part in self.parts)

    @property
    def varies(self) -> bool:
        return self.is_numbered or any(_ANY in part for part in self.parts)

    @property
    def path(self) -> Self:
        """The pattern without its query."""
        return type(self)(self.host, self.segments, (), self.pinned)

    @property
    def name_at(self) -> int:
        """The place of the segment that names the page, before any `/` or `/index.html`."""
        last = len(self.segments) - 1
        is_index = _PAGE_EXTENSION.sub("", self.segments[last]) in ("", "index")
        return last - 1 if is_index and last else last

    @property
    def is_only_names(self) -> bool:
        """Whether it is any name at each place below the seed's folder, like `/*/*.html`."""
        return all(part[:1] in ("", _ANY) for part in self.parts[self.pinned :])

    @property
    def kinds(self) -> set[str]:
        """The segments that name a kind of page, such as `blog` or `reviews`."""
        return set(filter(_KIND_OF_PAGE.fullmatch, self.segments))

    def is_open(self, at: int) -> bool:
        """Whether this part has a wildcard or a number."""
        return _ANY in self.parts[at] or _NUMBER in self.parts[at]

    def covers(self, other: Self) -> bool:
        """Whether every URL of the other pattern fits this one."""
        if (self.host, self.names, len(self.parts)) != (other.host, other.names, len(other.parts)):
            return False
        return all(
            own == part or (own[:1] == _ANY and part and part.endswith(own[1:]))
            for own, part in zip(self.parts, other.parts, strict=True)
        )

    def is_below(self, other: Self) -> bool:
        """Whether its path continues the other's, as `/blog/*/page/{n}` does `/blog/*/`."""
        folders = other.segments[: other.name_at + 1]
        return self.name_at > other.name_at and self.segments[: len(folders)] == folders

    def __str__(self) -> str:
        return self._text().replace(_NUMBER, "{n}").replace(_ANY, "*")

    def regex(self) -> str:
        """A regex for the pattern's path and query, with no anchor at either end."""
        path, mark, query = self._text().partition("?")
        return _regex(path, "[^/?]+") + _regex(mark + query, "[^&]*")

    def nested_regex(self) -> str:
        """A regex for the path, where a wildcard also stands for any number of folders."""
        return _regex(self.path._text(), "[^?]+").replace("[^?]+/[^?]+/", "[^?]+/")

    def deeper_regex(self) -> str | None:
        """A regex for a name that is no number, below any folders.

        None unless the path has `*/*`.
        """
        at = self.name_at
        if self.names or self.segments[max(at - 1, 0) : at + 1] != (_ANY, _ANY):
            return None
        folders = _regex("/".join(("", *self.segments[:at])), "[^?]+")
        end = _regex("/".join(("", *self.segments[at + 1 :])), "")
        return rf"{folders}/[^/?]*[^/?\d][^/?]*{end}(\?|$)"

    def kind_regex(self) -> str | None:
        """A regex for the path up to the last folder that names a kind of page, if one does."""
        places = [at for at in range(len(self.segments) - 1) if _names_a_kind(self, at)]
        if not places:
            return None
        return _regex(f"/{'/'.join(self.segments[: places[-1] + 1])}/", "[^/?]+")

    def fixed_regex(self) -> str:
        """A regex for the folders before the first wildcard or number, or else for the section."""
        fixed = list(takewhile(lambda at: not self.is_open(at), range(self.name_at)))
        folders = "".join(f"/{self.segments[at]}" for at in fixed)
        return _regex(folders + "/", "") if fixed else self.section_regex()

    def section_regex(self) -> str:
        """A regex for the start of all paths in this pattern's part of the site."""
        if len(self.segments) > self.pinned + 1 and self.segments[self.pinned + 1 :] != ("",):
            return _regex(f"/{'/'.join(self.segments[: self.pinned + 1])}/", "[^/?]+")
        path = _regex("/" + "/".join(self.segments), "[^/?]+")
        is_named_folder = self.segments[self.pinned :][1:] == ("",) and not self.varies
        return path if is_named_folder else path + r"([?;]|$)"

    def opened_at(self, at: int) -> Self:
        """The pattern with any name in place of one part. An extension such as `.html` stays."""
        is_file = at == len(self.segments) - 1
        extension = _PAGE_EXTENSION.search(self.parts[at]) if is_file else None
        parts = (
            *self.parts[:at],
            _ANY + (extension[0] if extension else ""),
            *self.parts[at + 1 :],
        )
        return type(self)(self.host, parts, self.names, self.pinned)

    def can_open(self, at: int) -> bool:
        return self.pinned <= at < len(self.parts) and self.parts[at] not in ("", _NUMBER)

    def _text(self) -> str:
        values = self.parts[len(self.segments) :]
        query = "&".join(name + value for name, value in zip(self.names, values, strict=True))
        return "/" + "/".join(self.segments) + (f"?{query}" if query else "")

    def _shared_folders(self, other: Self) -> int:
        pairs = list(zip(self.segments[:-1], other.segments[:-1], strict=False))
        shared = next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs))
        return shared if self.host == other.host else 0


Groups = dict[Pattern, list[Sighting]]


def group(sightings: Iterable[Sighting], seeds: Sequence[str] = ()) -> Groups:
    """Puts each URL in exactly one pattern, the largest pattern first."""
    groups: Groups = {}
    for seen in sightings:
        groups.setdefault(Pattern.of(seen.url, seeds, seen.ignored), []).append(seen)
    places = range(max((len(pattern.parts) for pattern in groups), default=0))
    # Twice, since `/*/*/` shows only once one of its two names is open.
    for at in [*reversed(places)] * 2:
        _merge_siblings(groups, at)
    for at in [*places] * 2:
        _merge_under_unopened_listings(groups, at)
        _merge_sibling_folders(groups, at)
    _merge_into_wider(groups)
    _merge_later_pages(groups)
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1]), str(item[0]))))


def _shape(part: str) -> str:
    if _HASH.fullmatch(part):
        return _ANY
    return _ESCAPE_OR_DIGITS.sub(lambda match: match[1] or _NUMBER, part)


def _merge_siblings(groups: Groups, at: int) -> None:
    families: defaultdict[Pattern, list[Pattern]] = defaultdict(list)
    for pattern in groups:
        if pattern.can_open(at):
            families[pattern.opened_at(at)].append(pattern)
    for wide, family in families.items():
        in_query = at >= len(wide.segments)
        # `page-2` is no slug, whatever stands beside it.
        siblings = [one for one in family if wide.is_paging or not one.is_paging]
        if at < wide.name_at:
            siblings = [one for one in siblings if not _names_a_kind(one, at)]
        small = [one for one in siblings if len(groups[one]) < _SEVERAL]
        # `/products/*` and `/tags/*` are different things, however many such sections there are.
        names_a_section = at == wide.pinned and any(wide.segments[at + 1 :])
        if names_a_section:
            small = [one for one in small if not one.varies]
        if len(siblings) - len(small) >= _MANY and not names_a_section:
            _merge(groups, siblings, wide)
        elif len(small) >= (2 if in_query else _SEVERAL) or wide in groups:
            _merge(groups, small, wide)


def _merge_sibling_folders(groups: Groups, at: int) -> None:
    """Makes one pattern of folders that hold pages of one shape, like a shop's categories."""
    alike: defaultdict[Pattern, list[Pattern]] = defaultdict(list)
    for pattern in groups:
        if _is_category(pattern, at) and any(
            map(pattern.is_open, range(at + 1, len(pattern.parts)))
        ):
            alike[pattern.opened_at(at)].append(pattern)
    for wide, family in alike.items():
        if len(family) > 1:
            _merge(groups, family, wide)

    # A small category has too few pages for a wildcard of its own, so both names open at once.
    listed: defaultdict[Pattern, list[Pattern]] = defaultdict(list)
    for pattern, members in groups.items():
        if (
            _is_category(pattern, at)
            and pattern.can_open(pattern.name_at)
            and not (pattern.is_paging or pattern.names or _names_a_kind(pattern, pattern.name_at))
            and any(_is_listed_by_its_folder(seen, at) for seen in members)
        ):
            listed[pattern.opened_at(at).opened_at(pattern.name_at)].append(pattern)
    for wide, family in listed.items():
        if len({one.parts[at] for one in family}) > 1 and _size(groups, family) >= _SEVERAL:
            _merge(groups, family, wide)


def _merge_into_wider(groups: Groups) -> None:
    """Moves each pattern into a larger one that covers it, unless it is another kind of page."""
    wide = [pattern for pattern in groups if any(_ANY in part for part in pattern.parts)]
    for into in sorted(wide, key=lambda pattern: -len(groups[pattern])):
        if into not in groups:
            continue
        covered = [
            one
            for one in groups
            if one != into
            and into.covers(one)
            and one.is_paging == into.is_paging
            and one.pinned == into.pinned
            and len(groups[one]) <= len(groups[into])
            and not (one.parts[one.name_at] == _NUMBER != into.parts[one.name_at])
            and one.kinds == into.kinds
        ]
        _merge(groups, covered, into)


def _merge_later_pages(groups: Groups) -> None:
    """Gives `/hats?page={n}` the wildcards of the pattern that `/hats` is in."""
    firsts = [pattern for pattern in groups if not pattern.names]
    for later in [pattern for pattern in groups if pattern.names and pattern.is_paging]:
        covering = (one for one in firsts if one.covers(later.path) and one.kinds == later.kinds)
        if first := max(covering, key=lambda one: len(groups[one]), default=None):
            parts = (*first.parts, *later.parts[len(later.segments) :])
            _merge(groups, [later], Pattern(later.host, parts, later.names, later.pinned))


def _is_category(pattern: Pattern, at: int) -> bool:
    """Whether this part is a folder that may have siblings with the same kind of page."""
    return at < pattern.name_at and pattern.can_open(at) and not _names_a_kind(pattern, at)


def _names_a_kind(pattern: Pattern, at: int) -> bool:
    return bool(_KIND_OF_PAGE.fullmatch(pattern.parts[at]))


def _is_listed_by_its_folder(seen: Sighting, at: int) -> bool:
    """Whether the page that linked here is named for the folder, as `/hats.html` for `/hats/`."""
    if seen.parent is None:
        return False
    names = {_PAGE_EXTENSION.sub("", part) for part in Pattern.literal(seen.parent).parts}
    return Pattern.literal(seen.url).parts[at] in names


def _size(groups: Groups, patterns: Iterable[Pattern]) -> int:
    return sum(len(groups.get(pattern, ())) for pattern in patterns)


def _merge_under_unopened_listings(groups: Groups, at: int) -> None:
    """Extends a pattern of items to the folders whose listings were not fetched.

    If `/shoes/` led to `/shoes/*` and `/hats/` to `/hats/*`, an unopened `/bags/` will too.
    """
    pattern_of = {seen.url: pattern for pattern, members in groups.items() for seen in members}
    unfinished = {p for p, members in groups.items() if not all(seen.opened for seen in members)}
    families: defaultdict[tuple[Pattern, Pattern], set[Pattern]] = defaultdict(set)
    for pattern, members in groups.items():
        if not pattern.can_open(at) or _names_a_kind(pattern, at):
            continue
        for parent in {seen.parent for seen in members if seen.parent}:
            listing = pattern_of.get(parent)
            if listing in unfinished and listing and pattern.parts[at] in _names(listing, parent):
                families[pattern.opened_at(at), listing].add(pattern)
    for (wide, _), family in families.items():
        if len(family) > 1 or (at < wide.name_at and _size(groups, family) >= _SEVERAL):
            _merge(groups, sorted(family, key=str), wide)


def _names(pattern: Pattern, url: str) -> list[str]:
    """What stands in a URL for its pattern's wildcards."""
    pairs = zip(pattern.parts, Pattern.of(url).parts, strict=False)
    return [_PAGE_EXTENSION.sub("", name) for part, name in pairs if _ANY in part]


def _merge(groups: Groups, patterns: Iterable[Pattern], into: Pattern) -> None:
    if members := [seen for pattern in patterns for seen in groups.pop(pattern, [])]:
        groups.setdefault(into, []).extend(members)


def _regex(text: str, anything: str) -> str:
    # Not `re.escape`, whose `\-` and `\&` only make a proposal harder to read.
    return _SPECIAL.sub(r"\\\g<0>", text).replace(_NUMBER, r"\d+").replace(_ANY, anything)
