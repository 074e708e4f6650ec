"""Redirects and credentials for the requests that a project's own code makes."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawlerproj.engine.scrapy.component import Component
from crawlerproj.engine.scrapy.meta import REDIRECT_STATUSES, is_projects_own, location_of
from crawlerproj.urls import origin_of

_OF_A_BODY = ("Content-Type", "Content-Length", "Content-Encoding")


class OwnRequestMiddleware(Component):
    """Follows their redirects where Scrapy would, and keeps credentials from other hosts."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.run.hooks.expects_own_requests = True
        options = self.run.options
        self._secrets = [
            *options.headers.items(),
            *(("Authorization", login) for login in self.run.seeds.logins.values()),
            *(("Cookie", f"{name}={value}") for name, value in options.cookies.items()),
        ]

    def process_request(self, request: Request) -> None:
        """Removes credentials that were copied from another request. Its own host's come later."""
        for name, secret in self._secrets if is_projects_own(request) else ():
            if any(secret.encode() in value for value in request.headers.getlist(name)):
                del request.headers[name]

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in REDIRECT_STATUSES or not is_projects_own(request):
            return response
        target = location_of(response)
        if target is None or not self._follows(request, response.status):
            return response
        earlier = [*request.meta.get("redirect_urls", ()), request.url]
        if len(earlier) > self.crawler.settings.getint("REDIRECT_MAX_TIMES"):
            raise IgnoreRequest("too many redirects")
        redirected = _redirected(request, response.status, target)
        redirected.meta.update(
            redirect_urls=earlier,
            redirect_times=len(earlier),
            redirect_reasons=[*request.meta.get("redirect_reasons", ()), response.status],
        )
        return redirected

    def _follows(self, request: Request, status: int) -> bool:
        meta = request.meta
        return self.crawler.settings.getbool("REDIRECT_ENABLED") and not (
            meta.get("dont_redirect")
            or meta.get("handle_httpstatus_all")
            or status in meta.get("handle_httpstatus_list", ())
            or status in getattr(self.crawler.spider, "handle_httpstatus_list", ())
        )


def _redirected(request: Request, status: int, target: str) -> Request:
    redirected = request.replace(url=target, cls=Request, cookies=None)
    dropped = ["Referer"]
    if origin_of(target) != origin_of(request.url):
        dropped += ["Authorization", "Cookie"]
    was_form = status in (301, 302) and request.method == "POST"
    if was_form or (status == 303 and request.method != "HEAD"):
        redirected = redirected.replace(method="GET", body=b"")
        dropped += _OF_A_BODY
    for name in dropped:
        redirected.headers.pop(name, None)
    return redirected
