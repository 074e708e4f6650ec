"""Calls a subclass's `parse_page`, with a response that has the page's body on every run."""

import copy
import inspect
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from crawlerproj.engine.scrapy import compat
from crawlerproj.engine.scrapy.meta import request_for
from crawlerproj.records import Body, Page


def response_for(record: Page, body: Body, fetched: Response | None = None) -> Response:
    """A response with the body from which a record was made, be that stored or rendered."""
    url = record["url"]
    response = HtmlResponse(
        url,
        status=record["status"],
        headers=fetched.headers if fetched else None,
        body=body.data,
        request=fetched.request if fetched else request_for(url, {}),
    )
    response.headers["Content-Type"] = body.content_type
    return response


async def call_parse_page(crawler: Crawler, response: Response, record: Page) -> list[Any]:
    """Gives what `parse_page` yields or returns. An exception is logged, and costs no page."""
    output: list[Any] = []
    spider: Any = crawler.spider
    try:
        # A copy, so that an item made from the record is never taken for it.
        result = spider.parse_page(response, copy.deepcopy(record))
        if inspect.isasyncgen(result):
            async for it in result:
                output.append(it)
        else:
            result = await result if inspect.isawaitable(result) else result
            output.extend(compat.callback_output(result))
    except Exception:
        compat.report_spider_error(crawler, response)
    return [it for it in output if it is not None]
