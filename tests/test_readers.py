"""The pool of reading processes, when pages kill them."""

import asyncio

from crawlerproj.engine import readers
from crawlerproj.records import Body

_DIES_OF_POISON = """
import os
from crawlerproj.engine import worker
read = worker.read
worker.read = lambda body, *rest: os._exit(1) if b"poison" in body.data else read(body, *rest)
worker.main()
"""


def test_pages_that_kill_a_worker_fail_alone_and_are_never_read_in_the_crawl(monkeypatch):
    read_here = []
    monkeypatch.setattr(readers, "_PROGRAM", _DIES_OF_POISON)
    monkeypatch.setattr(readers, "read", lambda body, *_: read_here.append(body.data))

    async def read_all(*pages):
        pool = readers.Readers(1)

        def read(page):
            return pool.read(Body(page, "text/html"), "https://example.com/", None, False)

        while await read(b"warm") is None:
            await asyncio.sleep(0.02)
        answers = await asyncio.gather(*map(read, pages))
        await pool.close()
        return answers

    first, second, sound = asyncio.run(read_all(b"poison 1", b"poison 2", b"<p>Sound"))

    assert first == second == "the process that was reading it died"
    assert sound.reading.gist.text.strip() == "Sound"
    assert set(read_here) == {b"warm"}
