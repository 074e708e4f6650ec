"""Expresses Firecrawl's scope rules as regexes for the crawler's options."""

import re

from crawlerproj.rules.addresses import literal_kind
from crawlerproj.urls import host_of, hostname_of, split

_PAGE_FILE = re.compile(r"/[^/]*\.(?:s?html?|php|aspx?|jsp)$", re.IGNORECASE)
_FLAGS = re.compile(r"\(\?([ims]+)\)")
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]|[.$]", re.DOTALL)
_WITHIN_PATH = {".": "[^?]", "$": r"(?:\?|$)"}


def below(seed: str) -> str:
    """Returns a regex that matches, from its start, the seed's path or any path below it."""
    folder = _PAGE_FILE.sub("", split(seed)[2].partition("?")[0]).rstrip("/")
    return re.escape(folder) + "(?:[/?#]|$)"


def site_name(seed: str) -> str | None:
    """Returns the domain that the seed's subdomains end in, or None for an IP address."""
    name = hostname_of(host_of(seed))
    if literal_kind(name):
        return None
    bare = name.removeprefix("www.")
    return bare if "." in bare else name


def grouped(regex: str) -> str:
    """Wraps a regex in a group, with its leading flags, so that it can be part of a longer one."""
    flags = _FLAGS.match(regex)
    return f"(?{flags[1]}:{regex[flags.end() :]})" if flags else f"(?:{regex})"


def on_path(regex: str) -> str:
    """Converts a Firecrawl path regex to an `include` or `exclude` pattern.

    Those options see the query too, so the pattern is confined to the path.
    """
    return "re:^[^?]*" + grouped(_TOKEN.sub(lambda it: _WITHIN_PATH.get(it[0], it[0]), regex))
