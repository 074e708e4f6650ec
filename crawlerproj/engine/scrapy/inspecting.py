"""What the spider makes of one response under `scrapy parse` and `scrapy shell`."""

import copy
import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from itertools import chain
from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.scrapy import compat
from crawlerproj.extract import ParsedPage
from crawlerproj.inputs.seeds import read_seeds
from crawlerproj.options import Options
from crawlerproj.records import Page
from crawlerproj.results.explain import scope_for
from crawlerproj.results.export.responses import parse_response, record_of
from crawlerproj.urls import PageKeys, web_url


def page_output(
    response: Response, options: Options, parse_page: Callable[[Response, Page], Any]
) -> Iterator[Any] | AsyncIterator[Any]:
    """The page's record, what `parse_page` gives, and a request for each link in scope.

    The output is asynchronous only if `parse_page` is, so that a shell can list it.
    """
    parsed, url = parse_response(response, options), web_url(response.url)
    if parsed is None:
        return iter(())
    record = record_of(response, parsed)
    scope = scope_for(options, filter(None, [*read_seeds(options).urls, url]))
    links = [
        Request(link)
        for link in _followed(parsed, url, options)
        if not scope.refusal(link, record["depth"] + 1)
    ]
    if not parsed.fields or parsed.soft_failure or (url and not scope.collects(url)):
        return iter(links)
    result = parse_page(response, copy.deepcopy(record))

    def as_output(it: Any) -> Any:
        # Scrapy would call `parse_page` without a record.
        is_link = isinstance(it, Request) and it.callback == parse_page
        return it.replace(callback=None) if is_link else it

    async def awaited() -> AsyncIterator[Any]:
        yield record
        if inspect.isasyncgen(result):
            async for it in result:
                yield as_output(it)
        else:
            for it in compat.callback_output(await result):
                yield as_output(it)
        for link in links:
            yield link

    if inspect.isasyncgen(result) or inspect.isawaitable(result):
        return awaited()
    return chain([record], map(as_output, compat.callback_output(result)), links)


def _followed(parsed: ParsedPage, url: str | None, options: Options) -> Iterator[str]:
    """One link to each other page, less those that `hidden_links` and `nofollow` rule out."""
    keys, skipped = PageKeys(options.ignore_params), set[str]()
    if options.hidden_links == "skip":
        skipped.update(parsed.hidden)
    if options.nofollow == "obey":
        skipped.update(parsed.links if parsed.signals.follows_nothing else parsed.signals.nofollow)
    seen = {url and keys(url)}
    for link in filter(None, (parsed.moves_to, *parsed.links)):
        if link not in skipped and keys(link) not in seen:
            seen.add(keys(link))
            yield link
