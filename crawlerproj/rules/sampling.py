"""Spreads a few requests over the kinds of URL on a site, so that one listing can't take all."""

from collections import Counter
from collections.abc import Hashable, Sequence

from crawlerproj.rules.patterns import Pattern

USUAL_REQUESTS = 120
_OF_A_PATTERN = 3
_OF_A_FOLDER = 6
_OF_A_SECTION = 18  # With its subfolders, which may each hold another kind of page.
_OF_THE_MENU = 24  # `/about` and `/shop` look alike, and are not.
_OF_A_DEPTH = 50


class Sampler:
    """Chooses the URLs of a sample. More `requests` than usual raise every share in proportion."""

    def __init__(self, seeds: Sequence[str], requests: int) -> None:
        self._seeds = seeds
        self._scale = max(1.0, requests / USUAL_REQUESTS)
        self._taken: Counter[Hashable] = Counter()

    def takes(self, url: str, depth: int) -> bool:
        pattern = Pattern.of(url, self._seeds)
        shares: dict[Hashable, int] = {pattern: _OF_A_PATTERN}
        if not pattern.is_paging:  # The link to the next page comes after all the items.
            below = [segment for segment in pattern.segments[pattern.pinned :] if segment]
            shape = (pattern.host, len(below), pattern.names, depth == 1)
            at_the_top = depth == 1 and len(below) == 1
            shares[shape, *below[:-1][:2]] = _OF_THE_MENU if at_the_top else _OF_A_FOLDER
            if below[2:]:
                shares[shape, below[0]] = _OF_A_SECTION
            shares[depth] = _OF_A_DEPTH
        if any(self._taken[kind] >= share * self._scale for kind, share in shares.items()):
            return False
        self._taken.update(shares.keys())
        return True
