"""Reads a crawl's documents in processes of their own, without holding up its other pages."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from crawlerproj.engine.parse.worker import Read
from crawlerproj.extract import ExtractOptions, saving
from crawlerproj.extract.documents.process import DocumentProcesses
from crawlerproj.extract.model import UnreadableDocument
from crawlerproj.records import Body
from crawlerproj.store.codec import Packer

_AT_ONCE = 2


class DocumentPool:
    def __init__(self) -> None:
        self._processes = DocumentProcesses()
        self._threads = ThreadPoolExecutor(_AT_ONCE, "documents")

    async def read(self, body: Body, url: str, extraction: ExtractOptions | None) -> Read | str:
        """Parses a document. Returns the result, or why it could not be parsed."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self._read, body, url, extraction)

    def close(self) -> None:
        self._processes.close()

    def _read(self, body: Body, url: str, extraction: ExtractOptions | None) -> Read | str:
        try:
            parsed = self._processes.read(body, url, extraction)
        except UnreadableDocument as error:
            return str(error)
        pack = Packer().pack  # One can't be shared between threads.
        return Read(parsed, pack(saving.save(parsed)), pack(body.data))
