"""Sends requests through the proxy that the environment names."""

import re

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlerproj.engine.scrapy.component import Component

_CHOSEN = "crawlerproj_chosen_proxy"
_LOGIN = re.compile(r"(?<=//).*@")


class ProxyMiddleware(Component):
    """Chooses before Scrapy's own middleware, which knows no `all_proxy`, range or port."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._proxies = self.run.fetcher.session.proxies
        if not (self._proxies and crawler.settings.getbool("HTTPPROXY_ENABLED")):
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        """Chooses anew if a redirect has brought the choice along, but keeps a project's own."""
        meta = request.meta
        if "proxy" not in meta or meta["proxy"] == meta.get(_CHOSEN, ""):
            meta["proxy"] = proxy = self._proxies.for_url(request.url)
            meta[_CHOSEN] = proxy and _LOGIN.sub("", proxy)  # As Scrapy's middleware leaves it.
