"""The patterns of `include` and `exclude`."""

import fnmatch
import re
from collections.abc import Iterable
from urllib.parse import unquote

from crawlerproj.rules.regexes import compiled
from crawlerproj.urls import normalize_escapes

_REGEX = "re:"


class PathPattern:
    """A glob on a URL's path, or `re:REGEX` searched in its path and query.

    Raises `re.error` for a bad regex.
    """

    def __init__(self, text: str, *, linear: bool = False) -> None:
        self.text = text
        self._is_regex = text.startswith(_REGEX)
        self._sees_query = "?" in text or "=" in text
        if self._is_regex:
            self._pattern = compiled(text.removeprefix(_REGEX), linear=linear)
        else:  # `fnmatch` writes regexes that never backtrack.
            self._pattern = re.compile(_glob(text))

    def matches(self, target: str) -> bool:
        """Whether the pattern matches `target`, which is a path with any query."""
        if self._is_regex:
            return search_url(self._pattern, target)
        seen = target if self._sees_query else target.partition("?")[0]
        return bool(self._pattern.match(normalize_escapes(seen)))


def first_match(patterns: Iterable[PathPattern], target: str) -> PathPattern | None:
    return next((pattern for pattern in patterns if pattern.matches(target)), None)


def search_url(pattern: re.Pattern[str], url: str) -> bool:
    """Searches the URL as it is sent and as it is read, so that `café` finds `caf%C3%A9`."""
    return bool(pattern.search(url) or ("%" in url and pattern.search(unquote(url))))


def _glob(text: str) -> str:
    if not text.startswith(("/", "*")):
        text = ("*" if text.startswith("?") else "/") + text
    glob = normalize_escapes(text).replace("?", "[?]")
    folder = [glob.removesuffix("/*")] if glob.endswith("/*") else []
    return "|".join(map(fnmatch.translate, [glob, *folder]))
