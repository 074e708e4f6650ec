"""The shape of a URL: its prefix, its template and the structural signs of a trap."""

import re
from collections import Counter
from typing import NamedTuple

from crawlerproj.rules.traps.policy import TrapPolicy
from crawlerproj.urls import origin_of

_SEGMENTS_TOLD_APART = 5
_has_digit = re.compile(r"[0-9]").search
_ESCAPE = re.compile(r"%[0-9A-F]{2}")
_OPAQUE = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[A-Za-z0-9_]{12,}|[0-9a-fA-F-]{32,}")


class Shape(NamedTuple):
    origin: str
    prefix: str  # The first segment; `*` for any with a digit; empty for the pages at the root.
    kinds: str  # A letter for each later segment: with a digit, without, or empty.
    query: str  # The names of its parameters.

    @property
    def branch(self) -> str:
        """The pattern that people are shown: a `*` for each segment, and for any query."""
        rest = "".join("/" if kind == "e" else "/*" for kind in self.kinds)
        path = f"/{self.prefix}{rest}" if self.prefix else rest or "/"
        return self.origin + path + "?*" * bool(self.query)


def shape_of(key: str) -> Shape:
    origin = origin_of(key)
    path, _, query = key[len(origin) + 1 :].partition("?")
    segments = path.split("/", _SEGMENTS_TOLD_APART)
    names = "&".join(sorted({pair.partition("=")[0] for pair in query.split("&")})) if query else ""
    if not query and segments[1:] in ([], [""]):
        return Shape(origin, "", "".join(map(_kind, segments)), "")
    first = "*" if _kind(segments[0]) == "d" else segments[0]
    return Shape(origin, first, "".join(map(_kind, segments[1:])), names or "?" * bool(query))


def path_sign(key: str, policy: TrapPolicy) -> str | None:
    """The name of the first check that the URL's own path fails."""
    segments = [part for part in key.partition("?")[0].split("/")[3:] if part]
    count = len(segments)
    if policy.path_depth is not None and count > policy.path_depth:
        return "path_depth"
    most = policy.repeated_segments
    if most is not None and count > most and max(Counter(segments).values()) > most:
        return "repeated_segments"
    most = policy.opaque_segments
    if most is not None and count > most and sum(map(_is_opaque, segments)) > most:
        return "opaque_segments"
    return None


def _is_opaque(segment: str) -> bool:
    return bool(_OPAQUE.fullmatch(segment))


def _kind(segment: str) -> str:
    if not segment:
        return "e"
    return "d" if _has_digit(_ESCAPE.sub("", segment) if "%" in segment else segment) else "w"
