"""A crawl's pages as they arrive."""

from collections.abc import AsyncIterator, Iterator
from typing import Self

from crawlerproj.api.job import Job
from crawlerproj.api.pages import Page
from crawlerproj.api.result import Crawl


class Stream:
    """Good for one loop, `for` or `async for`. Leaving it, or a `with` block, stops the crawl."""

    def __init__(self, job: Job) -> None:
        self._job = job

    @property
    def crawl(self) -> Crawl:
        """The result, once the loop has ended or was left."""
        return self._job.result()

    def close(self) -> None:
        self._job.close()

    async def aclose(self) -> None:
        await self._job.close_async()

    def __iter__(self) -> Iterator[Page]:
        return _Loop(self)

    def __aiter__(self) -> AsyncIterator[Page]:
        return _Loop(self)

    def __next__(self) -> Page:
        if (page := self._job.advance()) is None:
            raise StopIteration
        return page

    async def __anext__(self) -> Page:
        if (page := await self._job.advance_async()) is None:
            raise StopAsyncIteration
        return page

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()


class _Loop:
    """Held by a loop alone, so it goes when the loop is left, though the stream has a name.

    An asynchronous generator would be closed only later, and the next call find the folder in use.
    """

    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    def __iter__(self) -> Self:
        return self

    def __aiter__(self) -> Self:
        return self

    def __next__(self) -> Page:
        return next(self._stream)

    async def __anext__(self) -> Page:
        return await anext(self._stream)

    def __del__(self) -> None:
        self._stream.close()
