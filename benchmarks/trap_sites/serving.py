"""Serves a site on loopback, and notes which real page answered each request."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .site import Site


class Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def serving(site: Site) -> Iterator[tuple[str, list[str | None]]]:
    """Give the origin and a log of requests, robots.txt aside: a real page's address, or None."""
    served: list[str | None] = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        wbufsize = -1

        def handle(self) -> None:
            # A crawler that has ended drops its connections.
            with suppress(ConnectionError):
                super().handle()

        def do_GET(self) -> None:
            reply = site.answer(self.path)
            if self.path != "/robots.txt":
                served.append(reply.page)
            body = reply.html.encode()
            self.send_response(reply.status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            if reply.location:
                self.send_header("Location", reply.location)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", served
        finally:
            server.shutdown()
