"""Where a sitemap may be that no robots.txt names: at a seed, or beside one."""

import re
from collections.abc import Iterable
from itertools import zip_longest

from crawlerproj.records import Fate, Reason
from crawlerproj.urls import origin_of, split

_SITEMAP_NAME = re.compile(r"(?i)(?:\.(?:xml|xml\.gz|rss|atom)|/(?:feed|rss|atom)/?)$")
_FILE_NAME = re.compile(r"(?i)\.[a-z]{2,5}$")  # Not a version, such as `3.x` or `v1.2`.
_XML_TYPE = re.compile(r"(?:text|application)/(?:x-)?(?:(?:rss|atom|rdf)(?:\+xml)?|xml)")
_VAGUE_TYPE = re.compile(r"|text/plain|\w+/(?:octet-stream|(?:x-)?gzip)")
_MOST_FOLDERS = 4


def named_like_sitemap(url: str) -> bool:
    """Whether a URL's path is a usual one for a sitemap or a feed."""
    return bool(_SITEMAP_NAME.search(_path_of(url)))


def may_be_sitemap(fate: Fate) -> bool:
    """Whether a URL was left unread for a media type that sitemaps and feeds are sent as."""
    types = (_XML_TYPE, _VAGUE_TYPE)
    return fate.reason is Reason.NOT_HTML and any(it.fullmatch(fate.detail) for it in types)


def is_likely_sitemap(url: str, fate: Fate) -> bool:
    """`may_be_sitemap`, less plain text and archives whose names give no such sign."""
    is_named = named_like_sitemap(url) or "sitemap" in _path_of(url).lower()
    return may_be_sitemap(fate) and (is_named or bool(_XML_TYPE.fullmatch(fate.detail)))


def sitemaps_beside(seeds: Iterable[str]) -> list[str]:
    """`sitemap.xml` in the folders of the seeds' paths, the root aside. Outer ones come first."""
    levels = zip_longest(*map(_folders_of, seeds))
    folders = dict.fromkeys(folder for level in levels for folder in level if folder)
    return [f"{folder}/sitemap.xml" for folder in folders]


def _folders_of(url: str) -> list[str]:
    *names, last = _path_of(url).split("/")[1:]
    if last and not _FILE_NAME.search(last):
        names.append(last)
    depths = range(1, min(len(names), _MOST_FOLDERS) + 1)
    return ["/".join([origin_of(url), *names[:depth]]) for depth in depths]


def _path_of(url: str) -> str:
    return split(url)[2].partition("#")[0].partition("?")[0]
