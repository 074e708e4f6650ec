"""Ends the lease of a visit that some spider middleware dropped, or failed on."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.exceptions import CloseSpider
from scrapy.http import Response

from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy.component import Component
from crawlerproj.engine.scrapy.meta import lease_of
from crawlerproj.errors import CrawlError
from crawlerproj.records import Reason, describe, failed, skipped


class BackstopMiddleware(Component):
    """The last to see the spider's output. An open lease would hold up its host for ever."""

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        lease, frontier = lease_of(response), self.run.frontier
        tries, has_item = lease.tries if lease else 0, False
        fate = skipped(Reason.DROPPED, "by a spider middleware", response.status)
        try:
            async for output in result:
                has_item |= output is not None and not isinstance(output, Request)
                yield output
        except CloseSpider:
            frontier.stop()
            raise
        except CrawlError as error:
            self.run.fail(error)
        except Exception as error:
            logger.exception("Error while processing %s", response.url)
            fate = failed(Reason.PARSE_ERROR, describe(error), response.status)
        if lease is None or frontier.stopped or (has_item and lease in self.run.in_pipelines):
            return
        retried = lease in frontier.queues[lease.host].retrying or lease.tries > tries
        if lease in frontier.sent and not retried:
            await self.run.finish(lease, fate)
