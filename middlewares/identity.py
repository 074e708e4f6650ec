"""Who is asking: the user agent, the proxy, and credentials for their own hosts alone."""

from scrapy import Request

from crawlerproj.engine.scrapy.component import Component


class IdentityMiddleware(Component):
    """Identifies each request anew, so that a redirect carries no credential to another host."""

    def process_request(self, request: Request) -> None:
        self.run.fetcher.session.identify(request)
