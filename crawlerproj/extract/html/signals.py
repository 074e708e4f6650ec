"""Reads what a page says to crawlers: its canonical URL, directives and headers' links."""

import html
import re
import string
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from urllib.parse import quote

import turbohtml
from turbohtml import Document

from crawlerproj.extract.html.links import NEXT_PAGE, is_inert, refresh_of, targets_of
from crawlerproj.extract.model import ParsedPage
from crawlerproj.records import Signals
from crawlerproj.urls import Base

HEADERS = ("X-Robots-Tag", "Link", "Refresh")

_AGENTS = ("robots", "crawlerproj")
_WITH_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_LINK_VALUE = re.compile(r"""<([^<>]*+)>((?:[^<"]|"(?:[^"\\]|\\.)*+"?)*+)""")
_LINK_PARAMETER = re.compile(r""";\s*+([\w*-]++)\s*+=\s*+("(?:[^"\\]|\\.)*+"?|[^;,]*+)""")
_FIELDS = "form[method=post i] :is(textarea, input[type=password i])"
_MARKABLE = ("a", "area", "link", "button")
_PLAIN = ":not([rel~=nofollow i])"
_NUMBER = re.compile(r"[0-9]+")
_MOST_DIRECTIVES = 32


def read_signals(document: Document, base: Base) -> Signals:
    canonical = None
    directives: list[str] = []
    for meta in document.select("meta[name]"):
        if (meta.attr("name") or "").strip().lower() in _AGENTS and not is_inert(meta):
            directives += _directives(meta.attr("content") or "")
    for link in document.select("link[rel~=canonical i]"):
        if (href := link.attr("href")) and not is_inert(link):
            canonical = canonical or base.resolve(href)
    fields = document.select(_FIELDS) if document.find_all("form") else []
    has_form = any(not field.closest("nav, header, footer, aside, dialog") for field in fields)
    nofollow, permalinks = _only_nofollow(document, base), _permalinks(document, base)
    return Signals(canonical, _unique(directives), nofollow, permalinks, has_form)


def with_headers(signals: Signals, headers: Mapping[str, list[str]], url: str) -> Signals:
    """Adds what the response's `HEADERS` say to what the page itself does."""
    sent = (word for line in headers.get("X-Robots-Tag", ()) for word in _directives(line))
    named = (target for target, _ in _linked_as("canonical", headers, url))
    return replace(
        signals,
        canonical=signals.canonical or next(named, None),
        robots=_unique([*signals.robots, *sent]),
    )


def with_header_links(parsed: ParsedPage, headers: Mapping[str, list[str]], url: str) -> ParsedPage:
    """Adds to a page's links the next page that `Link` names, and where `Refresh` leads."""
    found = [*_linked_as("next", headers, url), *((it, []) for it in _refreshes(headers, url))]
    if not found:
        return parsed
    links = parsed.links | {target: "" for target, _ in found if target not in parsed.links}
    plain = {target for target, relations in found if "nofollow" not in relations}
    nofollow = {*parsed.signals.nofollow, *(links.keys() - parsed.links.keys())} - plain
    signals = replace(parsed.signals, nofollow=sorted(nofollow))
    return replace(parsed, links=links, hidden=parsed.hidden - plain, signals=signals)


def _linked_as(
    relation: str, headers: Mapping[str, list[str]], url: str
) -> Iterator[tuple[str, list[str]]]:
    """The URLs that `Link` headers give this relation, each with all its relations."""
    for line in headers.get("Link", ()):
        for href, rest in _LINK_VALUE.findall(line) if relation in line.lower() else ():
            parameters = _LINK_PARAMETER.findall(rest)
            rel = next((value for name, value in parameters if name.lower() == "rel"), "")
            relations = _relations(rel.strip("\"' "))
            if relation in relations and (target := Base(url).resolve(_escaped(href))):
                yield target, relations


def _refreshes(headers: Mapping[str, list[str]], url: str) -> Iterator[str]:
    for line in headers.get("Refresh", ()):
        # The header has the syntax of the element, which the parser knows.
        meta = f'<meta http-equiv="refresh" content="{html.escape(_escaped(line))}">'
        if refresh := refresh_of(turbohtml.parse(meta), Base(url), url.partition("#")[0]):
            yield refresh[1]


def _escaped(value: str) -> str:
    """Percent-encodes a header's raw bytes, which are in whatever encoding the server expects."""
    return quote(value, safe=string.printable, encoding="latin-1", errors="replace")


def _only_nofollow(document: Document, base: Base) -> list[str]:
    """The URLs to which every link is marked `nofollow`."""
    # A selector that names one tag is looked up in an index, and any other walks the whole tree.
    marked = (link for tag in _MARKABLE for link in document.select(f"{tag}[rel~=nofollow i]"))
    urls = {url for link in marked if not is_inert(link) for url in targets_of(link, base)}
    if not urls:
        return []
    for link in document.select(f"a[href]{_PLAIN}"):
        url = base.resolve((link.attr("href") or "").partition("#")[0])
        if url in urls and not is_inert(link):
            urls.remove(url)
    for kind in ("area", NEXT_PAGE, "[onclick]"):
        for link in document.select(kind + _PLAIN) if urls else ():
            if not is_inert(link):
                urls -= targets_of(link, base)
    return sorted(urls)


def _permalinks(document: Document, base: Base) -> list[str]:
    """The URLs that are linked with a fragment which repeats a number in their query."""
    permalinks = set()
    for link in document.select('a[href*="?"][href*="#"]'):
        href, _, fragment = (link.attr("href") or "").partition("#")
        query = href.partition("?")[2]
        repeats = any(re.search(f"={number}(?:&|;|$)", query) for number in _ids(fragment))
        if repeats and (url := base.resolve(href)):
            permalinks.add(url)
    return sorted(permalinks)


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
