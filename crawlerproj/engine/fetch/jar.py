"""The one cookie jar of a process, which the HTTP client and the browser both use."""

import http.cookiejar
from collections.abc import Iterable

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.scrapy.compat import CookieJar
from crawlerproj.rules.cookies import Cookie

_LOCAL = ".local"  # The standard library adds it to a host name that has no dot.


class Jar:
    def __init__(self) -> None:
        # By default a cookie for one host would go to its subdomains too.
        strict = http.cookiejar.DefaultCookiePolicy.DomainStrictNonDomain
        self._jar = CookieJar(http.cookiejar.DefaultCookiePolicy(strict_ns_domain=strict))
        self.is_used = False

    def add_header(self, request: Request) -> None:
        self._jar.add_cookie_header(request)

    def take_from(self, request: Request, response: Response) -> None:
        self.is_used = True
        self._jar.extract_cookies(response, request)

    def cookies(self) -> list[Cookie]:
        return [_plain(cookie) for cookie in self._jar.jar if not cookie.is_expired()]

    def put(self, cookies: Iterable[Cookie]) -> None:
        """Adds or replaces cookies. One that has expired is never sent, which removes it."""
        for cookie in cookies:
            self.is_used = True
            self._jar.set_cookie(_standard(cookie))


def _plain(cookie: http.cookiejar.Cookie) -> Cookie:
    bare = cookie.domain.removesuffix(_LOCAL)
    return Cookie(
        cookie.name,
        cookie.value or "",
        cookie.domain if "." in bare else bare,
        cookie.path,
        cookie.secure,
        any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly", "HTTPOnly"))),
        cookie.expires,
    )


def _standard(cookie: Cookie) -> http.cookiejar.Cookie:
    bare = cookie.domain.lstrip(".")
    domain = cookie.domain if "." in bare else bare + _LOCAL
    if bare.replace(".", "").isdecimal():  # An address has no subdomains.
        domain = bare
    return http.cookiejar.Cookie(
        version=0,
        name=cookie.name,
        value=cookie.value,
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=domain.startswith("."),
        domain_initial_dot=domain.startswith("."),
        path=cookie.path,
        path_specified=True,
        secure=cookie.secure,
        expires=None if cookie.expires is None else int(cookie.expires),
        discard=False,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if cookie.http_only else {},
    )
