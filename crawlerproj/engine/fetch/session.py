"""Who the crawl is to a site: its user agent, credentials, proxy and cookies."""

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.scrapy.compat import CookieJar
from crawlerproj.inputs.seeds import Seeds
from crawlerproj.options import Options
from crawlerproj.rules.credentials import CredentialHosts, Credentials


class Session:
    """Shared by every request of a process. Cookies last as long as it does."""

    def __init__(self, options: Options, seeds: Seeds) -> None:
        hosts = CredentialHosts(seeds.urls[0], options.credential_hosts)
        self.credentials = Credentials(hosts, options.headers, options.cookies, seeds.logins)
        self._options = options
        self._jar: CookieJar | None = None

    def identify(self, request: Request) -> None:
        """Gives a request the user agent, the proxy, and any credentials for its host."""
        request.headers.setdefault("User-Agent", self._options.user_agent)
        if credentials := self.credentials.for_url(request.url):
            request.headers.update(credentials)
        if self._options.proxy:
            request.meta.setdefault("proxy", self._options.proxy)

    def add_cookies(self, request: Request) -> None:
        if self._jar is None:
            return
        given = request.headers.pop("Cookie", [])
        self._jar.add_cookie_header(request)
        if given:
            # The site's come last, and win: it may have renewed a session that the user gave.
            pairs = b"; ".join([*given, *request.headers.getlist("Cookie")]).split(b"; ")
            by_name = {pair.partition(b"=")[0]: pair for pair in pairs}
            request.headers["Cookie"] = b"; ".join(by_name.values())

    def keep_cookies(self, request: Request, response: Response) -> None:
        if "Set-Cookie" in response.headers:
            if self._jar is None:
                self._jar = CookieJar()
            self._jar.extract_cookies(response, request)
