"""Which links enter a crawl, and which pages are collected."""

import re
from collections.abc import Iterable, Sequence

from crawlerproj.records import Fate, Reason, skipped
from crawlerproj.rules.globs import PathPattern, first_match, search_url
from crawlerproj.rules.regexes import compiled
from crawlerproj.urls import host_of, split

_LEADING_FLAGS = re.compile(r"(?:\(\?[aiLmsux]+\))*")


class DomainPattern:
    """A regex that must match from the scheme or a label of the host, to the host's end or on."""

    def __init__(self, regex: str, *, linear: bool = False) -> None:
        self._as_given = compiled(regex, linear=linear)
        # Ending at a boundary is part of the pattern, so that `co|com` backtracks to reach it.
        bare = _LEADING_FLAGS.sub("", regex, count=1)
        flags = regex.removesuffix(bare)
        self._to_boundary = compiled(f"{flags}(?:{bare})()(?:[:/]|$)", linear=linear, shown=regex)

    def matches(self, url: str) -> bool:
        scheme, host, _ = split(url)
        start = len(scheme) + len("://")
        end = start + (host.index("]") + 1 if host[0] == "[" else len(host.partition(":")[0]))
        dots = [at for at in range(start, end) if url[at] == "."]
        for at in (0, start, *dots, *(dot + 1 for dot in dots)):
            # The bare host is tried too, so that `^` and `$` can anchor to it.
            if self._as_given.fullmatch(url[at:end]):
                return True
            for pattern, group in (
                (self._as_given, 0),
                (self._to_boundary, self._to_boundary.groups),
            ):
                if (match := pattern.match(url[at:])) and at + match.end(group) >= end:
                    return True
        return False


class Scope:
    """Decides which links are followed and collected. The first rule to refuse gives the reason."""

    def __init__(
        self,
        seeds: Iterable[str],
        *,
        domain: str | None = None,
        delimiter: str | None = None,
        target: str | None = None,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        depth: int | None = None,
        linear: bool = False,
    ) -> None:
        self._hosts = set(map(host_of, seeds))
        self._domain = DomainPattern(domain, linear=linear) if domain else None
        self._delimiter = compiled(delimiter, linear=linear) if delimiter else None
        self._target = compiled(target, linear=linear) if target else None
        self._include = [PathPattern(text, linear=linear) for text in include]
        self._exclude = [PathPattern(text, linear=linear) for text in exclude]
        self._depth = depth

    def adopt(self, url: str) -> bool:
        """Makes the host that a seed redirects to part of the site. True if that widened it."""
        host = host_of(url)
        if self._domain or host in self._hosts:
            return False
        self._hosts.add(host)
        return True

    def refusal(self, url: str, depth: int) -> Fate | None:
        if depth == 0:  # A seed, or where one redirects.
            return None
        _, host, target = split(url)
        if not (self._domain.matches(url) if self._domain else host in self._hosts):
            return skipped(Reason.DOMAIN)
        if self._delimiter and not search_url(self._delimiter, url):
            return skipped(Reason.DELIMITER)
        if pattern := first_match(self._exclude, target):
            return skipped(Reason.EXCLUDE, pattern.text)
        if self._include and not first_match(self._include, target):
            return skipped(Reason.INCLUDE)
        if self._depth is not None and depth > self._depth:
            return skipped(Reason.DEPTH)
        return None

    def collects(self, url: str) -> bool:
        return self._target is None or search_url(self._target, url)
