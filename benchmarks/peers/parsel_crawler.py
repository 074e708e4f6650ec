# Crawlee is no dependency of the project, so types are checked with or without it.
# mypy: disable-error-code="import-not-found"
"""Crawlee's ParselCrawler, set up for speed, writing pages.jsonl. Arguments: URL CONCURRENCY."""

import asyncio
import json
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.storage_clients import MemoryStorageClient
from html_to_markdown import convert


async def crawl(url: str, concurrency: int) -> None:
    with Path("pages.jsonl").open("w", encoding="utf-8") as pages:

        async def save_and_follow(context: ParselCrawlingContext) -> None:
            if "html" not in context.http_response.headers.get("content-type", ""):
                return
            html = (await context.http_response.read()).decode(errors="replace")
            record = {
                "url": context.request.url,
                "title": context.selector.css("title::text").get(),
                "markdown": convert(html).content,
            }
            print(json.dumps(record), file=pages)
            await context.enqueue_links(strategy="same-origin")

        crawler = ParselCrawler(
            request_handler=save_and_follow,
            storage_client=MemoryStorageClient(),
            # Left alone, it starts low and takes most of a short crawl to speed up.
            concurrency_settings=ConcurrencySettings(
                min_concurrency=concurrency,
                desired_concurrency=concurrency,
                max_concurrency=concurrency,
            ),
            configure_logging=False,
        )
        await crawler.run([url])


if __name__ == "__main__":
    asyncio.run(crawl(sys.argv[1], int(sys.argv[2])))
