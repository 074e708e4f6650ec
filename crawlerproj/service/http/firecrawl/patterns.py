"""Firecrawl's notions of scope, as regexes for our rules."""

import re

from crawlerproj.rules.addresses import literal_kind
from crawlerproj.urls import host_of, hostname_of, split

_PAGE_FILE = re.compile(r"/[^/]*\.(?:s?html?|php|aspx?|jsp)$", re.IGNORECASE)
_FLAGS = re.compile(r"\(\?([ims]+)\)")
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]|[.$]", re.DOTALL)
_WITHIN_PATH = {".": "[^?]", "$": r"(?:\?|$)"}


def below(seed: str) -> str:
    """Matches from the start of a path that is the seed's, or below it."""
    folder = _PAGE_FILE.sub("", split(seed)[2].partition("?")[0]).rstrip("/")
    return re.escape(folder) + "(?:[/?#]|$)"


def site_name(seed: str) -> str | None:
    """What the seed's subdomains end in. An IP address has none."""
    name = hostname_of(host_of(seed))
    if literal_kind(name):
        return None
    bare = name.removeprefix("www.")
    return bare if "." in bare else name


def grouped(regex: str) -> str:
    """Fit to be a part of a longer regex, where flags can't stand alone."""
    flags = _FLAGS.match(regex)
    return f"(?{flags[1]}:{regex[flags.end() :]})" if flags else f"(?:{regex})"


def on_path(regex: str) -> str:
    """For `include` or `exclude`, which see the query too, where Firecrawl's rules do not."""
    return "re:^[^?]*" + grouped(_TOKEN.sub(lambda it: _WITHIN_PATH.get(it[0], it[0]), regex))
