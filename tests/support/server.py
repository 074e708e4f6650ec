"""A website for one test: routes in, a log of requests out."""

import ssl
import time

from .loopback import LoopbackServer, QuietHandler
from .replies import Gate, Reply, Request, Route, resolve, status


class Site(LoopbackServer):
    """One host. `routes` maps a path, with or without its query, to a route; `*` takes the rest.

    `*` does not take robots.txt. Routes may be changed at any time, such as between two crawls.
    """

    def __init__(
        self, routes: dict[str, Route], host: str = "127.0.0.1", tls: ssl.SSLContext | None = None
    ) -> None:
        self.routes = dict(routes)
        self.requests: list[Request] = []
        super().__init__(_SiteHandler, tls)
        self.authority = f"{host}:{self.port}"
        self.origin = f"{'https' if tls else 'http'}://{self.authority}"

    def url(self, path: str = "/") -> str:
        return self.origin + path

    def urls(self, *paths: str) -> list[str]:
        return [self.url(path) for path in paths]

    @property
    def fetched(self) -> list[str]:
        """The paths requested so far, in order of arrival, robots.txt aside."""
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    def requests_for(self, path: str) -> list[Request]:
        return [request for request in self.requests if request.path == path]

    def hold(self, path: str) -> Gate:
        """Make requests for `path` wait until the gate is opened."""
        gate = self.routes[path] = Gate(self.routes[path if path in self.routes else "*"])
        return gate

    def answer(self, request: Request) -> Reply:
        self.requests.append(request)
        fallback = [] if request.path == "/robots.txt" else ["*"]
        for key in (request.path, request.path.partition("?")[0], *fallback):
            if key in self.routes:
                return resolve(self.routes[key], request)
        return status(404)

    def close(self) -> None:
        for route in self.routes.values():
            if isinstance(route, Gate):
                route.open()
        super().close()


class _SiteHandler(QuietHandler):
    server: Site

    def do_POST(self) -> None:
        self.do_GET(self.rfile.read(int(self.headers["Content-Length"] or 0)))

    def do_GET(self, posted: bytes | None = None) -> None:
        reply = self.server.answer(Request(self.path, self.headers, time.time(), posted))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": reply.content_type, "Content-Length": str(len(body))}
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
