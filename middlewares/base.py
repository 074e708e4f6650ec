"""What the spider middlewares have in common."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response

from crawlerproj.engine.scrapy.component import Component
from crawlerproj.records import Visit


class VisitMiddleware(Component):
    """Sees each visit once, in breadth-first order for each host."""

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Visit):
                await self.process_visit(output)
            yield output

    async def process_visit(self, visit: Visit) -> None:
        raise NotImplementedError
