"""Who the crawl is to a site: its user agent, credentials, proxy and cookies."""

import time
from collections.abc import Sequence

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.fetch.jar import Jar
from crawlerproj.engine.notices import logger
from crawlerproj.errors import UsageError
from crawlerproj.inputs.cookie_files import read_cookies
from crawlerproj.inputs.seeds import Seeds
from crawlerproj.option_types.login import parts_of
from crawlerproj.options import Options
from crawlerproj.proxies import Proxies
from crawlerproj.rules.actions import Actions
from crawlerproj.rules.cookies import Cookie, site_of
from crawlerproj.rules.credentials import CredentialHosts, Credentials
from crawlerproj.urls import host_of, hostname_of, origin_of

_SIGN_INS = "crawlerproj_sign_ins"  # How many had begun when a request was given its cookies.


class Session:
    """Shared by every request of a process. Cookies last as long as it does."""

    def __init__(self, options: Options, seeds: Seeds) -> None:
        """Raises `UsageError` for a `cookies_file` or a `login` that can't be used."""
        self.hosts = CredentialHosts(seeds.urls[0], options.credential_hosts)
        self.credentials = Credentials(self.hosts, options.headers, options.cookies, seeds.logins)
        self.is_given = options.has_session or bool(seeds.logins)
        self.actions = Actions(
            options.include, has_session=self.is_given, linear=options.linear_regex
        )
        self.jar = Jar()
        self.proxies = Proxies(options.proxy)
        self._options = options
        self._sign_ins = 0
        if options.login and not self.hosts.trusts(url := parts_of(options.login)[0]):
            raise UsageError(f"login: {not_trusted(url)}")
        if options.cookies_file:
            self._load(read_cookies(options.cookies_file), seeds)

    def identify(self, request: Request) -> None:
        """Gives a request the user agent, the proxy, and any credentials for its host."""
        request.headers.setdefault("User-Agent", self._options.user_agent)
        if credentials := self.credentials.for_url(request.url):
            request.headers.update(credentials)
        if self._options.proxy:
            request.meta.setdefault("proxy", self._options.proxy)

    def add_cookies(self, request: Request) -> None:
        if self._sign_ins:
            request.meta[_SIGN_INS] = self._sign_ins
        if not self.jar.is_used:
            return
        given = request.headers.pop("Cookie", [])
        self.jar.add_header(request)
        if given:
            # The site's come last, and win: it may have renewed a session that the user gave.
            pairs = b"; ".join([*given, *request.headers.getlist("Cookie")]).split(b"; ")
            by_name = {pair.partition(b"=")[0]: pair for pair in pairs}
            request.headers["Cookie"] = b"; ".join(by_name.values())

    def keep_cookies(self, request: Request, response: Response) -> None:
        if "Set-Cookie" in response.headers and request.meta.get(_SIGN_INS, 0) == self._sign_ins:
            self.jar.take_from(request, response)

    def begin_sign_in(self) -> None:
        """Ignores the cookies in late answers to earlier requests, which would end the session."""
        self._sign_ins += 1

    def cookies_around(self, url: str) -> list[Cookie]:
        """The cookies that a page's scripts may need: its site's, and the credential hosts'."""
        return self._around(url, self.jar.cookies())

    def keep_from_browser(self, url: str, cookies: Sequence[Cookie]) -> None:
        """Takes the cookies that a rendered page has set, less those of third parties."""
        self.jar.put(self._around(url, cookies))

    def _around(self, url: str, cookies: Sequence[Cookie]) -> list[Cookie]:
        sites = {site_of(name) for name in (hostname_of(host_of(url)), *self.hosts.names)}
        return [cookie for cookie in cookies if site_of(cookie.domain) in sites]

    def _load(self, cookies: list[Cookie], seeds: Seeds) -> None:
        self.jar.put(cookies)
        hostname = hostname_of(host_of(seeds.urls[0]))
        own = [cookie for cookie in cookies if site_of(cookie.domain) == site_of(hostname)]
        if not own:
            logger.warning("cookies_file has no cookie for %s.", hostname)
        elif all(cookie.expires and cookie.expires < time.time() for cookie in own):
            logger.warning("Every cookie for %s in cookies_file has expired.", hostname)


def not_trusted(url: str) -> str:
    """Says why the password is not sent to a URL."""
    return (
        f"the password would go to {origin_of(url)}. It goes only to `credential_hosts`,"
        " and never over http if the seed is https"
    )
