"""The hard cap on URLs fetched under one origin and first path segment."""

import re
from collections import Counter
from collections.abc import Mapping

from crawlerproj.records import Fate, Reason, skipped
from crawlerproj.urls import normalize_escapes, origin_of

_DEFAULT = 250_000
_FIRST_SEGMENT = re.compile(r"/[^/?]*")


def default_budget(limit: int | None) -> int:
    return max(_DEFAULT, 2 * (limit or 0))


class PrefixBudget:
    """Counts the URLs under each prefix against a cap.

    `budget` holds for every first segment, and `by_path` for the paths that it names.
    """

    def __init__(self, budget: int | None, by_path: Mapping[str, int] | None = None) -> None:
        self._budget = budget
        paths = {normalize_escapes(path): most for path, most in (by_path or {}).items()}
        self._by_path = sorted(paths.items(), key=lambda item: -len(item[0]))
        # By hash, because a flat site has as many prefixes as pages.
        self._spent: Counter[int] = Counter()

    def spend(self, key: str) -> Fate | None:
        """Counts a page key against its prefix, or refuses it."""
        prefix, most = self.account(key)
        if most is None:
            return None
        if self._spent[hash(prefix)] >= most:
            return past_budget(prefix)
        self._spent[hash(prefix)] += 1
        return None

    def account(self, key: str) -> tuple[str, int | None]:
        """A page key's prefix, with the origin, and that prefix's budget."""
        origin = origin_of(key)
        for path, most in self._by_path:
            if key.startswith(path, len(origin)):
                return origin + path, most
        segment = _FIRST_SEGMENT.match(key, len(origin))
        return origin + (segment[0] if segment else "/"), self._budget


def past_budget(prefix: str) -> Fate:
    return skipped(Reason.PREFIX_BUDGET, f"{prefix}*")
