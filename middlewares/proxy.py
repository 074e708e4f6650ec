"""Sends requests through the proxy that the environment names."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlerproj.engine.scrapy.component import Component


class ProxyMiddleware(Component):
    """Chooses before Scrapy's own middleware, which knows no `all_proxy`, range or port."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._proxies = self.run.fetcher.session.proxies
        if not (self._proxies and crawler.settings.getbool("HTTPPROXY_ENABLED")):
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        request.meta.setdefault("proxy", self._proxies.for_url(request.url))
