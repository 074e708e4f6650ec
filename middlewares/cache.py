"""Asks whether a stored page has changed, and answers for those that need no request."""

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.fetch.responses import UNREAD_FLAG
from crawlerproj.engine.scrapy.component import Component
from crawlerproj.engine.scrapy.meta import STORED_FLAG, lease_of
from crawlerproj.rules.cache import is_unread_document, needs_no_request, stored_body


class CacheMiddleware(Component):
    """Answers from the cache with no body, since what was parsed from that is stored too."""

    def process_request(self, request: Request) -> Response | None:
        lease, mode = lease_of(request), self.run.options.cache
        if lease is None:
            return None
        if needs_no_request(lease, mode):
            if self.run.options.documents and is_unread_document(lease):
                return Response(request.url, flags=[STORED_FLAG, UNREAD_FLAG])
            return Response(request.url, flags=[STORED_FLAG])
        # An unchanged shell says nothing of what its scripts will show.
        if lease.stored and stored_body(lease, mode) and self._may_ask(lease.stored.rendered):
            if lease.stored.etag:
                request.headers["If-None-Match"] = lease.stored.etag
            if lease.stored.modified:
                request.headers["If-Modified-Since"] = lease.stored.modified
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        lease = lease_of(request) if response.status == 304 else None
        if lease and stored_body(lease, self.run.options.cache):
            self.run.stats.count("cache/unchanged")
            response.flags.append(STORED_FLAG)
        return response

    def _may_ask(self, was_rendered: bool) -> bool:
        return not (was_rendered or self.run.options.renders_all)
