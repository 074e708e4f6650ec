"""Translates Firecrawl's parameters into the body of a REST API request."""

import asyncio
import re
from collections.abc import Callable, Sequence

from crawlerproj import document_types
from crawlerproj.option_types.patterns import valid_regex, valid_selector
from crawlerproj.rules.regexes import compiled
from crawlerproj.service.errors import ApiError, invalid_value
from crawlerproj.service.http.firecrawl import patterns
from crawlerproj.service.http.firecrawl.documents import IMAGES, META_TAGS
from crawlerproj.service.http.firecrawl.requests import (
    BatchScrape,
    Crawl,
    Location,
    Map,
    Scrape,
    ScrapeOptions,
)
from crawlerproj.service.http.firecrawl.rest_body import RestBody
from crawlerproj.service.records import Product
from crawlerproj.service.settings import MAX_PAGES
from crawlerproj.urls import host_of

PAGES_READ_FOR_A_MAP = 100
_MAX_CONCURRENCY = 256
_NO_BROWSER = "needs the browser, which fastMode turns off"


async def translate(request: Scrape | BatchScrape | Crawl | Map, max_pages: int) -> RestBody:
    """Translates a Firecrawl request into a REST body. Raises `ApiError`.

    It works in a thread, because it compiles the client's regexes and selectors.
    """
    match request:
        case Scrape():
            return await asyncio.to_thread(_scrape, request)
        case BatchScrape():
            return await asyncio.to_thread(_batch, request)
        case Crawl():
            return await asyncio.to_thread(_crawl, request, max_pages)
        case Map():
            return await asyncio.to_thread(_map, request, max_pages)


def _scrape(request: Scrape) -> RestBody:
    rest_body = RestBody(Product.BATCH)
    rest_body.add_seed("url", request.url)
    _add_page_options(rest_body, request)
    if request.timeout:
        rest_body.put("timeout", retries=0)
    return rest_body


def _batch(request: BatchScrape) -> RestBody:
    rest_body, hosts = RestBody(Product.BATCH), set()
    for position, url in enumerate(request.urls):
        try:
            hosts.add(host_of(rest_body.add_seed(f"urls.{position}", url)))
        except ApiError:
            if not request.ignore_invalid_urls:
                raise
            rest_body.invalid_urls.append(url)
    if not hosts:
        raise invalid_value("urls", "has no valid URL")
    _add_page_options(rest_body, request)
    if "headers" in rest_body.values and len(hosts) > 1:
        rest_body.put("urls (the hosts that get headers)", credential_hosts=sorted(hosts))
    _add_concurrency(rest_body, request.max_concurrency)
    return rest_body


def _crawl(request: Crawl, max_pages: int) -> RestBody:
    rest_body = RestBody(Product.CRAWLER)
    seed = rest_body.add_seed("url", request.url)
    _add_page_options(rest_body, request.scrape_options, "scrapeOptions.")
    _add_paths(rest_body, request, seed)
    _add_concurrency(rest_body, request.max_concurrency)
    rest_body.put("limit", limit=request.limit or min(MAX_PAGES, max_pages))
    rest_body.put("maxDiscoveryDepth", depth=request.max_discovery_depth)
    rest_body.put("sitemap", sitemap=request.sitemap == "include")
    if request.allow_subdomains and (name := patterns.site_name(seed)):
        rest_body.put("allowSubdomains", domain=re.escape(name))
    if request.ignore_query_parameters:
        rest_body.put("ignoreQueryParameters", ignore_params=["*"])
    if request.ignore_robots_txt:
        rest_body.put("ignoreRobotsTxt", robots=False)
    if request.delay:
        rest_body.put("delay", delay=request.delay)
    return rest_body


def _map(request: Map, max_pages: int) -> RestBody:
    """Translates a map into a short crawl. The map lists every URL that it sees, fetched or not."""
    rest_body = RestBody(Product.CRAWLER)
    seed = rest_body.add_seed("url", request.url)
    wanted = PAGES_READ_FOR_A_MAP if request.search else request.limit
    rest_body.put("limit", limit=min(wanted, PAGES_READ_FOR_A_MAP, max_pages))
    rest_body.put("url", include=[f"re:^{patterns.below(seed)}"])
    rest_body.put("sitemap", sitemap=request.sitemap != "skip")
    rest_body.put("sitemap", depth=0 if request.sitemap == "only" else None)
    rest_body.put("timeout", max_time=request.timeout / 1000)
    if request.ignore_query_parameters:
        rest_body.put("ignoreQueryParameters", ignore_params=["*"])
    _add_location(rest_body, request.location, "")
    return rest_body


def _add_paths(rest_body: RestBody, request: Crawl, seed: str) -> None:
    _check_each("includePaths", request.include_paths, _check_regex)
    _check_each("excludePaths", request.exclude_paths, _check_regex)
    # A link must pass both `delimiter` and `include`, and only the first sees the whole URL.
    if request.regex_on_full_url:
        if request.exclude_paths:
            raise invalid_value("regexOnFullURL", "true is not supported with excludePaths")
        if request.include_paths:
            either = "|".join(map(patterns.grouped, request.include_paths))
            rest_body.put("includePaths", delimiter=either)
        if not request.crawl_entire_domain:
            rest_body.put("url", include=[f"re:^{patterns.below(seed)}"])
        return
    rest_body.put("includePaths", include=list(map(patterns.on_path, request.include_paths)))
    rest_body.put("excludePaths", exclude=list(map(patterns.on_path, request.exclude_paths)))
    if not request.crawl_entire_domain:
        rest_body.put("url", delimiter=f"^https?://[^/]+{patterns.below(seed)}")


def _add_page_options(rest_body: RestBody, options: ScrapeOptions, at: str = "") -> None:
    _check_each(f"{at}includeTags", options.include_tags, valid_selector)
    _check_each(f"{at}excludeTags", options.exclude_tags, valid_selector)
    rest_body.put(
        f"{at}formats", extract=META_TAGS | (IMAGES if "images" in options.formats else {})
    )
    rest_body.put(f"{at}onlyMainContent", content="main" if options.only_main_content else "full")
    rest_body.put(f"{at}includeTags", select=options.include_tags)
    if options.parsers != [] and document_types.is_installed():
        rest_body.put(f"{at}parsers", documents=True)
    _add_location(rest_body, options.location, at)
    if options.headers:
        rest_body.put(f"{at}headers", headers=rest_body.values.get("headers", {}) | options.headers)
    if options.timeout:
        rest_body.put(f"{at}timeout", timeout=options.timeout / 1000)
    if options.skip_tls_verification:
        rest_body.put(f"{at}skipTlsVerification", verify_tls=False)
    if options.proxy in ("stealth", "enhanced"):
        rest_body.put(f"{at}proxy", proxyType=options.proxy)
    _add_rendering(rest_body, options, at)


def _add_rendering(rest_body: RestBody, options: ScrapeOptions, at: str) -> None:
    if options.fast_mode:
        rest_body.put(f"{at}fastMode", render="never")
    if options.wait_for:
        if options.fast_mode:
            raise invalid_value(f"{at}waitFor", _NO_BROWSER)
        rest_body.put(f"{at}waitFor", render="always", render_wait=options.wait_for / 1000)
    for position, action in enumerate(options.actions):
        source, name = f"{at}actions.{position}", "click" if action.type == "click" else "wait_for"
        if options.fast_mode:
            raise invalid_value(source, _NO_BROWSER)
        if name in rest_body.values:
            raise invalid_value(source, f"a second {action.type} is not supported")
        rest_body.put(source, render="always", **{name: action.selector})


def _add_location(rest_body: RestBody, location: Location, at: str) -> None:
    if location.country:
        rest_body.put(f"{at}location.country", proxyCountry=location.country)
    if location.languages:
        accepted = ", ".join(location.languages)
        rest_body.put(f"{at}location.languages", headers={"Accept-Language": accepted})


def _add_concurrency(rest_body: RestBody, maximum: int | None) -> None:
    if maximum:
        rest_body.put("maxConcurrency", concurrency=min(maximum, _MAX_CONCURRENCY))


def _check_each(source: str, values: Sequence[str], check: Callable[[str], object]) -> None:
    for position, value in enumerate(values):
        try:
            check(value)
        except ValueError as error:
            raise invalid_value(f"{source}.{position}", str(error)) from None


def _check_regex(regex: str) -> None:
    """Checks that RE2 accepts a regex, before translation so that errors quote the original."""
    try:
        compiled(valid_regex(regex), linear=True)
    except RecursionError:
        raise ValueError("is nested too deeply") from None
    except re.error as error:
        raise ValueError(f"RE2 has no lookaround or backreferences, and says: {error}") from None
