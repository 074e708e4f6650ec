"""Forward proxies that ask for a login and reach only the sites they were given."""

import base64
import select
import socket
from urllib.parse import quote, urlsplit

from .loopback import LoopbackServer, QuietHandler
from .server import Site


class Proxy(LoopbackServer):
    def __init__(self, *sites: Site, user: str, password: str) -> None:
        self.ports = {site.authority: site.port for site in sites}
        self.authorization = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
        self.forwarded: list[str] = []
        """The URL of each plain request, and `host:port` of each tunnel."""
        super().__init__(_ProxyHandler)
        self.url = f"http://{quote(user, safe='')}:{quote(password, safe='')}@127.0.0.1:{self.port}"


class _ProxyHandler(QuietHandler):
    server: Proxy

    def do_GET(self) -> None:
        target = urlsplit(self.path)
        if upstream := self._connect(target.netloc):
            del self.headers["Proxy-Authorization"]
            del self.headers["Connection"]
            # One request a connection, so that the next one is checked and logged too.
            self.headers["Connection"] = "close"
            path = target._replace(scheme="", netloc="").geturl()
            lines = [f"GET {path} HTTP/1.1", *map(": ".join, self.headers.items()), "", ""]
            with upstream, upstream.makefile("rb") as response:
                upstream.sendall("\r\n".join(lines).encode("latin-1"))
                self.wfile.write(response.readline() + b"Connection: close\r\n" + response.read())

    def do_CONNECT(self) -> None:
        if upstream := self._connect(self.path):
            self.send_response(200)
            self.end_headers()
            with upstream:
                _relay(self.connection, upstream)

    def _connect(self, authority: str) -> socket.socket | None:
        self.close_connection = True
        if self.headers["Proxy-Authorization"] != self.server.authorization:
            self.send_error(407)
            return None
        if authority not in self.server.ports:
            self.send_error(502)
            return None
        self.server.forwarded.append(self.path)
        return socket.create_connection(("127.0.0.1", self.server.ports[authority]))


class SocksProxy(LoopbackServer):
    """SOCKS 5. `forwarded` has the `host:port` of each connection."""

    def __init__(self, *ports: int, user: str, password: str) -> None:
        self.ports, self.login = ports, [user.encode(), password.encode()]
        self.forwarded: list[str] = []
        super().__init__(_SocksHandler)
        self.url = f"socks5h://{user}:{quote(password, safe='')}@127.0.0.1:{self.port}"


class _SocksHandler(QuietHandler):
    server: SocksProxy

    def handle(self) -> None:
        read, write = self.rfile.read, self.wfile.write

        def counted() -> bytes:
            return read(read(1)[0])

        read(1), counted()  # The version, and the ways to log in.
        write(b"\x05\x02")
        read(1)
        is_known = [counted(), counted()] == self.server.login
        write(b"\x01\x00" if is_known else b"\x01\x01")
        if not is_known:
            return
        host = counted().decode() if read(4)[3] == 3 else socket.inet_ntoa(read(4))
        port = int.from_bytes(read(2))
        write(bytes([5, 0 if port in self.server.ports else 5, 0, 1]) + bytes(6))
        if port in self.server.ports:
            self.server.forwarded.append(f"{host}:{port}")
            with socket.create_connection(("127.0.0.1", port)) as upstream:
                _relay(self.connection, upstream)


def _relay(client: socket.socket, upstream: socket.socket) -> None:
    other_end = {client: upstream, upstream: client}
    while True:
        for source in select.select(list(other_end), [], [])[0]:
            if not (data := source.recv(65536)):
                return
            other_end[source].sendall(data)
