"""Drops recently seen links, so that most never reach the ledger's own duplicate check."""

from collections.abc import Iterable

_GENERATION = 32_768


class RecentLinks:
    """Maps URLs to the least depth at which the ledger has them. It keeps two generations."""

    def __init__(self) -> None:
        self._recent: dict[str, int] = {}
        self._older: dict[str, int] = {}

    def unseen(self, urls: Iterable[str], depth: int) -> list[str]:
        """The URLs that the ledger may lack, or may have only at a greater depth."""
        recent, older, never = self._recent, self._older, depth + 1
        news = [url for url in urls if recent.get(url, never) > depth]
        if not older:
            return news
        recent.update((url, older[url]) for url in news if older.get(url, never) <= depth)
        return [url for url in news if older.get(url, never) > depth]

    def remember(self, urls: Iterable[str], depth: int) -> None:
        """For URLs that were just written to the ledger, and no sooner: a visit may be dropped."""
        if len(self._recent) > _GENERATION:
            self._older, self._recent = self._recent, {}
        self._recent.update(dict.fromkeys(urls, depth))
