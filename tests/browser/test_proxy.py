"""The proxy in front of Chromium, spoken to as the browser would."""

import asyncio
import base64
from contextlib import closing

import pytest
from support import Proxy

from crawlerproj.browser.jobs import Access
from crawlerproj.browser.proxy import USER, FilteringProxy


def get(url: str) -> list[str]:
    return [f"GET {url} HTTP/1.1"]


def tunnel(url: str) -> list[str]:
    return [f"CONNECT {url.split('/')[2]} HTTP/1.1", "GET / HTTP/1.1\r\nConnection: close"]


def ask(
    heads: list[str],
    *,
    addresses: list[str] | OSError,
    upstream: str | None = None,
    password: str | None = None,
) -> bytes:
    async def look_up(_host: str, _port: int) -> list[str]:
        if isinstance(addresses, OSError):
            raise addresses
        return addresses

    async def run() -> bytes:
        proxy = FilteringProxy(Access(look_up, None, None, lambda _url: upstream), verify_tls=True)
        await proxy.start()
        login = base64.b64encode(f"{USER}:{password or proxy.password}".encode()).decode()
        first, *rest = heads
        message = "\r\n\r\n".join([f"{first}\r\nProxy-Authorization: Basic {login}", *rest, ""])
        reader, writer = await asyncio.open_connection("127.0.0.1", proxy.port)
        with closing(writer):
            writer.write(message.encode())
            answer = await asyncio.wait_for(reader.read(), 60)
        await proxy.close()
        return answer

    return asyncio.run(run())


both_ways = pytest.mark.parametrize("way", [get, tunnel])


@both_ways
def test_it_connects_to_the_address_that_was_checked_and_keeps_its_login(serve, way):
    site = serve({"/": "Hello"})
    answer = ask(way(f"http://unknown.invalid:{site.port}/"), addresses=["127.0.0.1"])
    assert answer.endswith(b"Hello")
    assert "Proxy-Authorization" not in site.requests[0].headers


@both_ways
def test_the_users_proxy_serves_only_the_browser_and_only_within_the_policy(serve, way):
    site = serve({"/": "Hello"})
    with closing(Proxy(site, user="me", password="p@ss:word")) as theirs:
        heads, upstream = way(site.url()), theirs.url
        stranger = ask(heads, addresses=["127.0.0.1"], upstream=upstream, password="guess")
        assert stranger.startswith(b"HTTP/1.1 407")
        assert ask(heads, addresses=PermissionError(), upstream=upstream) == b""
        assert theirs.forwarded == []
        assert ask(heads, addresses=OSError("unknown here"), upstream=upstream).endswith(b"Hello")
        assert len(theirs.forwarded) == 1


@pytest.mark.parametrize("line", ["nonsense", "GET /path HTTP/1.1", "CONNECT :x HTTP/1.1"])
def test_a_malformed_request_is_hung_up_on(line, caplog):
    assert ask([line], addresses=[]) == b""
    assert caplog.text == ""
