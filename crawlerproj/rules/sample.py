"""What a preview learned about a site: its URLs by pattern, and the pages that it read."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from crawlerproj.rules.patterns import Groups, Pattern, Sighting, group

_SITE_WIDE = 0.8  # The share of pages that carry a link, if it is part of the menu.
_FEWEST_MENU_PAGES = 3
_LINK = re.compile(r"!?\[[^\[\]]*\]\([^()]*\)")
_SHORTEST_LINE = 50  # Characters. Prices, dates and labels are shorter.


@dataclass(frozen=True)
class Sample:
    seeds: Sequence[str]
    groups: Groups
    links: Mapping[str, Collection[str]]  # Of each page that was read.
    parents: Mapping[str, str | None]  # For every URL that a crawl could fetch, in `groups` or not.
    prose: Mapping[str, int] = field(default_factory=dict)  # Each read page's `prose_length`.
    views: Collection[str] = ()  # They are not in `groups`.

    @cached_property
    def pattern_of(self) -> dict[str, Pattern]:
        return {seen.url: pattern for pattern, members in self.groups.items() for seen in members}

    @cached_property
    def view_patterns(self) -> Collection[Pattern]:
        return group(map(Sighting, self.views), self.seeds[:1]).keys()

    @cached_property
    def menu(self) -> set[str]:
        """The URLs that nearly every page links to."""
        carriers = Counter(url for links in self.links.values() for url in set(links))
        enough = max(_FEWEST_MENU_PAGES, _SITE_WIDE * len(self.links))
        return {url for url, count in carriers.items() if count >= enough}

    def read(self, pattern: Pattern) -> list[str]:
        """The pattern's URLs whose pages were read."""
        return [seen.url for seen in self.groups[pattern] if seen.url in self.links]

    def chain(self, url: str) -> Iterator[str]:
        """The URLs that led here, nearest first, and none that is a seed."""
        passed = {url}
        while (parent := self.parents.get(url)) and parent not in passed:
            if parent in self.seeds:
                return
            passed.add(url := parent)
            yield url


def prose_length(markdown: str) -> int:
    """How many characters of a page are running text, outside links."""
    # Twice, for an image inside a link.
    lines = _LINK.sub("", _LINK.sub("", markdown)).splitlines()
    lengths = (len(" ".join(line.replace("|", " ").replace("-", " ").split())) for line in lines)
    return sum(length for length in lengths if length >= _SHORTEST_LINE)
