"""Who is asking: the user agent, the proxy, and credentials for their own hosts alone."""

from scrapy import Request

from crawlerproj.engine.scrapy.component import Component


class IdentityMiddleware(Component):
    """Each hop of a redirect is a request of its own, so nothing is carried over to it."""

    def process_request(self, request: Request) -> None:
        options = self.run.options
        request.headers.setdefault("User-Agent", options.user_agent)
        if credentials := self.run.credentials.for_url(request.url):
            request.headers.update(credentials)
        if options.proxy:
            request.meta.setdefault("proxy", options.proxy)
