"""The pool of reading processes, when pages kill them."""

import asyncio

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
