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
    """`budget` holds for every first segment, and `by_path` for the paths that it names."""

    def __init__(self, budget: int | None, by_path: Mapping[str, int] | None = None) -> None:
        self._budget = budget
        paths = {normalize_escapes(path): most for path, most in (by_path or {}).items()}
        self._by_path = sorted(paths.items(), key=lambda item: -len(item[0]))
        # By hash, because a flat site has as many prefixes as pages.
        self._spent: Counter[int] = Counter()

    def spend(self, key: str) -> Fate | None:
        """Counts a page key against its prefix, or refuses it."""
        origin = origin_of(key)
        path, most = self._account(key[len(origin) :])
        if most is None:
            return None
        account = hash(origin + path)
        if self._spent[account] >= most:
            return skipped(Reason.PREFIX_BUDGET, f"{origin}{path}*")
        self._spent[account] += 1
        return None

    def _account(self, target: str) -> tuple[str, int | None]:
        for path, most in self._by_path:
            if target.startswith(path):
                return path, most
        segment = _FIRST_SEGMENT.match(target)
        return segment[0] if segment else "/", self._budget
