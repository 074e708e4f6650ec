"""The one cookie jar of a process, which the HTTP client and the browser both use."""

import http.cookiejar
import re
import time
from collections.abc import Iterable
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.scrapy.compat import CookieJar
from crawlerproj.rules.cookies import Cookie
from crawlerproj.rules.set_cookie import cookie_from

_ESCAPE = re.compile("%[0-9a-fA-F]{2}")
_LOCAL = ".local"  # The standard library adds it to a host name that has no dot.


class Jar:
    """Holds names and values as Latin-1, so that their bytes go back as they came."""

    def __init__(self) -> None:
        # By default a cookie for one host would go to its subdomains too.
        strict = http.cookiejar.DefaultCookiePolicy.DomainStrictNonDomain
        self._jar = CookieJar(http.cookiejar.DefaultCookiePolicy(strict_ns_domain=strict))
        self.is_used = False

    def add_header(self, request: Request) -> None:
        if "Cookie" in request.headers:
            return
        self._jar.add_cookie_header(request)
        if (header := request.headers.get("Cookie")) and not header.isascii():
            request.headers["Cookie"] = header.decode().encode("latin-1")

    def take_from(self, request: Request, response: Response) -> None:
        self.is_used = True
        lines, now = response.headers.getlist("Set-Cookie"), time.time()
        self.put(filter(None, (cookie_from(line, request.url, now) for line in lines)))

    def cookies(self) -> list[Cookie]:
        return [_plain(cookie) for cookie in self._jar.jar if not cookie.is_expired()]

    def put(self, cookies: Iterable[Cookie]) -> None:
        """Adds or replaces cookies. One that has expired is never sent, which removes it."""
        for cookie in cookies:
            self.is_used = True
            self._jar.set_cookie(_standard(cookie))


def _as_text(stored: str) -> str:
    return stored.encode("latin-1").decode(errors="replace")  # A browser takes only Unicode.


def _as_stored(text: str) -> str:
    return text.encode(errors="surrogateescape").decode("latin-1")


def _plain(cookie: http.cookiejar.Cookie) -> Cookie:
    bare = cookie.domain.removesuffix(_LOCAL)
    return Cookie(
        _as_text(cookie.name),
        _as_text(cookie.value or ""),
        cookie.domain if "." in bare else bare,
        cookie.path,
        cookie.secure,
        cookie.has_nonstandard_attr("HttpOnly"),
        cookie.expires,
    )


def _standard(cookie: Cookie) -> http.cookiejar.Cookie:
    bare = cookie.domain.lstrip(".")
    domain = cookie.domain if "." in bare else bare + _LOCAL
    if bare.replace(".", "").isdecimal():  # An address has no subdomains.
        domain = bare
    # As the standard library spells the path of a request.
    path = quote(cookie.path, safe="%/;:@&=+$,!~*'()", errors="surrogateescape")
    return http.cookiejar.Cookie(
        version=0,
        name=_as_stored(cookie.name or cookie.value),
        value=_as_stored(cookie.value) if cookie.name else None,  # Then no `=` is sent.
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=domain.startswith("."),
        domain_initial_dot=domain.startswith("."),
        path=_ESCAPE.sub(lambda escape: escape[0].upper(), path),
        path_specified=True,
        secure=cookie.secure,
        expires=None if cookie.expires is None else int(cookie.expires),
        discard=False,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if cookie.http_only else {},
    )
