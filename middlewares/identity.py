"""Who is asking: the user agent, the proxy, and credentials for their own hosts alone."""

from scrapy import Request
from scrapy.crawler import Crawler

from crawlerproj.engine.component import Component
from crawlerproj.rules.credentials import CredentialHosts
from crawlerproj.urls import origin_of


class IdentityMiddleware(Component):
    """Each hop of a redirect is a request of its own, so nothing is carried over to it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.run.options
        self._hosts = CredentialHosts(self.run.seeds.urls[0], options.credential_hosts)
        self._credentials = {name.title(): value for name, value in options.headers.items()}
        cookies = [f"{name}={value}" for name, value in options.cookies.items()]
        if cookies:
            typed = self._credentials.get("Cookie")
            self._credentials["Cookie"] = "; ".join([typed, *cookies] if typed else cookies)

    def process_request(self, request: Request) -> None:
        options, logins = self.run.options, self.run.seeds.logins
        request.headers.setdefault("User-Agent", options.user_agent)
        if logins and (login := logins.get(origin_of(request.url))):
            request.headers["Authorization"] = login
        if self._credentials and self._hosts.trusts(request.url):
            request.headers.update(self._credentials)
        if options.proxy:
            request.meta.setdefault("proxy", options.proxy)
