"""Why a request failed is told without the proxy's password."""

import asyncio

import aiohttp
import pytest

from crawlerproj.http_client import cause_of, new_client


def test_a_proxy_that_speaks_no_http_does_not_show_its_password():
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"SSH-2.0-OpenSSH_9.2\r\n\r\n")
        writer.close()

    async def ask():
        async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
            address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
            async with new_client(f"http://ann:secret@{address}") as client:
                await client.get(f"https://{address}/")

    with pytest.raises(aiohttp.ClientError) as caught:
        asyncio.run(ask())

    assert cause_of(caught.value) == "the reply is not valid HTTP"
