"""Reads what a page says to crawlers: its canonical URL, robots directives and `nofollow`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from turbohtml import Document

from crawlerproj.records import Signals
from crawlerproj.urls import Base

HEADERS = ("X-Robots-Tag", "Link")

_AGENTS = ("robots", "crawlerproj")
_WITH_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_CANONICAL_LINK = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*["']?canonical\b""", re.IGNORECASE)
_FIELDS = "form[method=post i] :is(textarea, input[type=password i])"
_NUMBER = re.compile(r"[0-9]+")
_MOST_DIRECTIVES = 32


def read_signals(document: Document, base: Base) -> Signals:
    canonical = None
    directives: list[str] = []
    for meta in document.find_all("meta"):
        if (meta.attr("name") or "").strip().lower() in _AGENTS:
            directives += _directives(meta.attr("content") or "")
    for link in document.find_all("link"):
        if "canonical" in _relations(link.attr("rel")) and (href := link.attr("href")):
            canonical = canonical or base.resolve(href)
    fields = document.select(_FIELDS) if document.find_all("form") else []
    has_form = any(not field.closest("nav, header, footer, aside, dialog") for field in fields)
    return Signals(canonical, _unique(directives), *_marked_links(document, base), has_form)


def with_headers(signals: Signals, headers: Mapping[str, list[str]], url: str) -> Signals:
    """Adds what the response's `HEADERS` say to what the page itself does."""
    sent = (word for line in headers.get("X-Robots-Tag", ()) for word in _directives(line))
    named = _CANONICAL_LINK.search(",".join(headers.get("Link", ())))
    return replace(
        signals,
        canonical=signals.canonical or (Base(url).resolve(named[1]) if named else None),
        robots=_unique([*signals.robots, *sent]),
    )


def _marked_links(document: Document, base: Base) -> tuple[list[str], list[str]]:
    """The URLs that are only linked as `nofollow`, and those that are permalinks."""
    nofollow, permalinks = set(), set()
    for link in document.select('a:is([rel~=nofollow i], [href*="?"][href*="#"])[href]'):
        href, _, fragment = (link.attr("href") or "").partition("#")
        if href and (url := base.resolve(href)):
            if "nofollow" in _relations(link.attr("rel")):
                nofollow.add(url)
            query = href.partition("?")[2]
            if any(re.search(f"={number}(?:&|;|$)", query) for number in _ids(fragment)):
                permalinks.add(url)
    if nofollow:
        plain = document.select("a[href]:not([rel~=nofollow i])")
        nofollow -= {base.resolve((link.attr("href") or "").partition("#")[0]) for link in plain}
    return sorted(nofollow), sorted(permalinks)


def _ids(fragment: str) -> list[str]:
    return _NUMBER.findall(fragment)[-1:]


def _relations(rel: str | None) -> list[str]:
    return (rel or "").lower().split()


def _directives(text: str) -> Iterator[str]:
    """Splits a list of directives. One that follows another crawler's name is left out."""
    applies = True
    for part in map(str.strip, text.lower().split(",")):
        name, colon, rest = map(str.strip, part.partition(":"))
        if colon and name not in _WITH_VALUE and " " not in name:
            applies, part = name in _AGENTS, rest
        if applies:
            yield from [part] if ":" in part else part.split()


def _unique(directives: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(directives))[:_MOST_DIRECTIVES]
