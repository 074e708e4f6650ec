"""Returns the cookies that sites set, for as long as the process lives."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from crawlerproj.engine.scrapy.component import Component


class CookieMiddleware(Component):
    """Scrapy's own would drop the user's cookies, and loads a suffix list at every start."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._jar: CookieJar | None = None

    def process_request(self, request: Request) -> None:
        if self._jar is None:
            return
        given = request.headers.pop("Cookie", [])
        self._jar.add_cookie_header(request)
        if given:
            # The site's come last, and win: it may have renewed a session that the user gave.
            pairs = b"; ".join([*given, *request.headers.getlist("Cookie")]).split(b"; ")
            by_name = {pair.partition(b"=")[0]: pair for pair in pairs}
            request.headers["Cookie"] = b"; ".join(by_name.values())

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            if self._jar is None:
                self._jar = CookieJar()
            self._jar.extract_cookies(response, request)
        return response
