"""The pool of reading processes, when pages kill them."""

import asyncio

import pytest

from crawlerproj.engine.limits import OutOfMemory
from crawlerproj.engine.parse import pool
from crawlerproj.records import Body

_DIES_OF_POISON = """
import os
from crawlerproj.engine.parse import worker
read = worker.read
worker.read = lambda body, *rest: os._exit(1) if b"poison" in body.data else read(body, *rest)
worker.main()
"""


def test_pages_that_kill_a_worker_fail_alone_and_are_never_read_in_the_crawl(monkeypatch):
    read_here = []
    monkeypatch.setattr(pool, "_PROGRAM", _DIES_OF_POISON)
    monkeypatch.setattr(pool, "read", lambda body, *_: read_here.append(body.data))

    async def read_all(*pages):
        parsers = pool.ParserPool(1)

        def read(page):
            return parsers.read(Body(page, "text/html"), "https://example.com/", None, False)

        while await read(b"warm") is None:
            await asyncio.sleep(0.02)
        cache = await asyncio.gather(*map(read, pages))
        await parsers.close()
        return cache

    first, second, sound = asyncio.run(read_all(b"poison 1", b"poison 2", b"<p>Sound"))

    assert first == second == "the process that was reading it died"
    assert sound.parsed.visible.text.strip() == "Sound"
    assert set(read_here) == {b"warm"}


@pytest.mark.parametrize("end", ["os.kill(os.getpid(), 9)", "bytearray(2**60)"])
def test_a_page_whose_workers_run_out_of_memory_stops_the_crawl(monkeypatch, end):
    monkeypatch.setattr(pool, "_PROGRAM", _DIES_OF_POISON.replace("os._exit(1)", end))
    monkeypatch.setattr(pool, "read", lambda *_: None)

    async def read_until_a_worker_is_ready():
        parsers, body = pool.ParserPool(1), Body(b"poison", "text/html")
        try:
            while await parsers.read(body, "https://example.com/big", None, False) is None:
                await asyncio.sleep(0.02)
        finally:
            await parsers.close()

    with pytest.raises(OutOfMemory, match=r"example\.com/big"):
        asyncio.run(read_until_a_worker_is_ready())
