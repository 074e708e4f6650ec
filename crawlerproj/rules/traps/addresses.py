"""Splits a URL into the parts that tell a page's address from that of one of its views."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from crawlerproj.rules.traps.phrases import tokens_of
from crawlerproj.urls import origin_of

_PAGER = re.compile(
    r"_?(?:p|pg|paged?|pagina|seite|pn|(?:page|pagen|pg)[_-]?(?:no|nr|num|number|index|\d+)"
    r"|\w+[_-]page|(?:limit|b_)?start(?:with|index|row)?|offset|ofs|skip|first|\w*from|until"
    r"|next|after|before|cursor|continue|token)"
)
_PAGE_IN_PATH = re.compile(r"/page[/-]?[0-9]+/?$")
# Of the lengths that version control uses. Other hexadecimal strings are ids of pages.
_HASH = re.compile(
    r"(?<![^/=;&:?])(?=[a-f]*+[0-9])(?=[0-9]*+[a-f])"
    r"(?:[0-9a-f]{7,16}|[0-9a-f]{40}|[0-9a-f]{64})(?![^/;&?])"
)
_REF_NAMES = frozenset({"h", "hb", "ref", "branch", "ci", "at", "rev"})
_LATEST_REFS = frozenset({"head", "tip", "master", "main", "trunk", "default"})
_SEPARATOR = re.compile("[&;]")


class Address(NamedTuple):
    """A URL, split into its path, its parameters and its pager."""

    bare: str  # The URL less its query.
    segments: tuple[str, ...]
    parameters: dict[str, str]  # Names in lower case. A repeated one's values are joined.
    pager: dict[str, str]  # The parameters that choose a page of a listing; the rest are above.
    revisions: int  # How many of its parts look like a revision's hash, or name a branch or tag.

    @property
    def is_later_page(self) -> bool:
        turned = any(value not in ("0", "1") for value in self.pager.values())
        return turned or bool(_PAGE_IN_PATH.search(self.bare))

    @property
    def complexity(self) -> tuple[int, int, int]:
        """A sort key that puts the plainer of two addresses first."""
        return self.revisions, len(self.parameters), len(self.segments)

    @property
    def ends_in_hash(self) -> bool:
        """Whether a hash is its own name, as with a commit or a page's id."""
        return bool(self.segments) and not (self.parameters or without_hashes(self.segments[-1]))

    @property
    def without_revision(self) -> tuple[str, ...]:
        """The parts of the address that stay the same at every revision."""
        values = (value for name, value in self.parameters.items() if name not in _REF_NAMES)
        parts = (*self.segments, *values)
        kept = (part for part in parts if without_hashes(part) and part.lower() not in _LATEST_REFS)
        return (origin_of(self.bare), *kept)

    @property
    def query_tokens(self) -> set[str]:
        pairs = (*self.parameters.items(), *self.pager.items())
        return set(tokens_of(" ".join(map(" ".join, pairs))))


@lru_cache(maxsize=4096)
def address_of(key: str) -> Address:
    bare, _, query = key.partition("?")
    origin = origin_of(key)
    parameters: dict[str, str] = {}
    pager: dict[str, str] = {}
    for pair in filter(None, _SEPARATOR.split(query)):
        name, _, value = map(unquote_plus, pair.partition("="))
        name = name.lower()
        is_pager = _PAGER.fullmatch(name) and not value.startswith(("/", "http"))
        # These two also name a page or a project.
        if name in ("p", "page") and not value.isdigit():
            is_pager = False
        chosen = pager if is_pager else parameters
        chosen[name] = f"{chosen[name]} {value}" if name in chosen else value
    segments = tuple(map(unquote, filter(None, bare[len(origin) :].split("/"))))
    refs = [parameters[name].lower() for name in _REF_NAMES.intersection(parameters)]
    named = sum(map(bool, map(without_hashes, refs)))
    revisions = (
        0 if _LATEST_REFS.intersection(refs) else named + len(_HASH.findall(key, len(origin)))
    )
    return Address(bare, segments, parameters, pager, revisions)


def without_hashes(text: str) -> str:
    return _HASH.sub("", text)
