"""A server that answers with exactly the bytes it is given, valid HTTP or not."""

import time

from .loopback import LoopbackServer, QuietHandler

HANG_UP = b""


class VerbatimServer(LoopbackServer):
    """`replies` maps a path to its reply's parts, which are sent one by one."""

    def __init__(self, replies: dict[str, list[bytes]]) -> None:
        self.replies = replies
        self.client_ports: list[int] = []
        super().__init__(_VerbatimHandler)
        self.origin = f"http://127.0.0.1:{self.port}"


class _VerbatimHandler(QuietHandler):
    server: VerbatimServer

    def do_GET(self) -> None:
        self.server.client_ports.append(self.client_address[1])
        if self.path not in self.server.replies:
            self.send_error(404)
        for part in self.server.replies.get(self.path, ()):
            self.wfile.write(part)
            self.close_connection = part == HANG_UP
            time.sleep(0.001)

    def do_HEAD(self) -> None:
        self.do_GET()
