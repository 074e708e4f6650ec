"""Returns the cookies that sites set, for as long as the process lives."""

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.scrapy.component import Component


class CookieMiddleware(Component):
    """Stands in for Scrapy's, which drops the user's cookies and loads a list at every start."""

    def process_request(self, request: Request) -> None:
        self.run.fetcher.session.add_cookies(request)

    def process_response(self, request: Request, response: Response) -> Response:
        self.run.fetcher.session.keep_cookies(request, response)
        return response
