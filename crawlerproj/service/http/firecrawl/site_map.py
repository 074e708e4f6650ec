"""Builds Firecrawl's map from the URLs that a short crawl saw. Everything here blocks."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from crawlerproj.records import Entry, Outcome, Reason
from crawlerproj.service.http.firecrawl import patterns
from crawlerproj.service.http.firecrawl.failures import api_error_for
from crawlerproj.service.http.firecrawl.requests import Map
from crawlerproj.service.results.reader import Results
from crawlerproj.urls import host_of, hostname_of, split

Link = dict[str, str]

_UNREAD = (Reason.LIMIT, Reason.BUDGET, Reason.DEPTH, Reason.DOMAIN)


def links_in(results: Results, request: Map) -> list[Link]:
    """Lists the site's URLs, ranked by any search words. Raises `ApiError` if the seed failed."""
    links: dict[str, Link] = {}
    for entry in _on_the_site(results, request):
        url = entry.url.partition("?")[0] if request.ignore_query_parameters else entry.url
        links.setdefault(url, {"url": url, **_title_and_description(results, entry)})
    if not links:
        raise api_error_for(next(results.settled.rows(), None))
    found = list(links.values())
    if words := request.search.casefold().split():
        scored = [(_relevance(link, words), link) for link in found]
        found = [link for score, link in sorted(scored, key=lambda it: -it[0]) if score]
    return found[: request.limit]


def _on_the_site(results: Results, request: Map) -> Iterator[Entry]:
    seeds = list(results.view.seed_urls())
    if not seeds:
        return
    hosts, below = set(map(host_of, seeds)), re.compile(patterns.below(seeds[0]))
    names = filter(None, map(patterns.site_name, seeds)) if request.include_subdomains else ()
    endings = tuple(f".{name}" for name in names)
    for entry in results.view.entries():
        if entry.fate.outcome is not Outcome.COLLECTED and entry.fate.reason not in _UNREAD:
            continue
        _, host, target = split(entry.url)
        is_on_site = host in hosts or f".{hostname_of(host)}".endswith(endings)
        is_wanted = request.sitemap != "only" or entry.parent is None
        if entry.depth == 0 or (is_on_site and is_wanted and below.match(target)):
            yield entry


def _title_and_description(results: Results, entry: Entry) -> Link:
    page = results.settled.page_at(entry.url) if entry.fate.outcome is Outcome.COLLECTED else None
    record = {} if page is None else results.view.record(page)
    return {name: record[name] for name in ("title", "description") if record.get(name)}


def _relevance(link: Link, words: list[str]) -> int:
    """Scores a link against search words, which count double in its URL."""
    url, everything = unquote(link["url"]).casefold(), " ".join(link.values()).casefold()
    return sum(2 if word in url else word in everything for word in words)
