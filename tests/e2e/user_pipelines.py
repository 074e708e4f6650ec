"""Item pipelines as a Scrapy user would write them."""

import asyncio

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem


class AddWordCount:
    def process_item(self, item):
        adapter = ItemAdapter(item)
        adapter["words"] = len(adapter["markdown"].split())
        return item


class DropOddBooks:
    async def process_item(self, item):
        # Deciding late gives the crawl time to overshoot its limit, or to stop short of it.
        await asyncio.sleep(0.02)
        if ItemAdapter(item)["url"].endswith(tuple("13579")):
            raise DropItem("an odd book")
        return item


class RaiseOnFirstBook:
    def process_item(self, item):
        if ItemAdapter(item)["url"].endswith("/books/1"):
            raise RuntimeError("a bug in the user's pipeline")
        return item


class ReturnCopy:
    def process_item(self, item):
        adapter = ItemAdapter(item)
        return {**adapter.asdict(), "title": adapter["title"].upper()}
