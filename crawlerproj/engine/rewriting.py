"""Has the model condense each page, once the crawl has ended."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy import compat
from crawlerproj.formats.boilerplate import trimmed
from crawlerproj.models.condensing import INSTRUCTIONS, Piece, pieces_of
from crawlerproj.models.faults import ModelFailure
from crawlerproj.results.export.pages import StoredPages
from crawlerproj.results.export.rewritten import ERRORS, REPLIES
from crawlerproj.results.report.console import plural

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_WATCH_EVERY = 0.05
_LAST_REPLIES_WITHIN = 8.0  # Seconds. The service kills a crawl that takes 10 to stop.
_ERRORS_LISTED = 5
_SPARE_TOKENS = 256


class Rewriting:
    """Each reply is committed as it comes, so a rewrite that is cut short pays for none twice."""

    def __init__(self, run: "Run") -> None:
        assert run.models.chat
        self._run, self._chat = run, run.models.chat
        self._pages = StoredPages(run.view, run.options)
        self._total, self._done = len(self._pages), 0
        self._errors: Counter[str] = Counter()
        self._asking: dict[str, asyncio.Event] = {}
        self._stopping = False

    async def complete(self, crawler: Crawler) -> bool:
        """Rewrites the pages that are left, and says whether that ended without an interruption."""
        if not self._total:
            return True
        logger.info("Rewriting %s with %s.", plural(self._total, "page"), self._chat.identity)
        texts = (markdown for _, markdown in trimmed(self._pages, "markdown"))
        count = self._run.options.llm_concurrency
        workers = [asyncio.create_task(self._work(texts)) for _ in range(count)]
        try:
            while busy := [worker for worker in workers if not worker.done() or worker.result()]:
                if not compat.is_running(crawler):
                    await self._await_last_replies(busy)
                    return False
                self._run.stage = f"Rewriting: {self._done:,} of {plural(self._total, 'page')}"
                await asyncio.wait(busy, timeout=_WATCH_EVERY)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)
        errors = dict(self._errors.most_common(_ERRORS_LISTED))
        await self._run.ledger.note(ERRORS, {"pages": errors})
        return True

    async def _await_last_replies(self, workers: list[asyncio.Task[None]]) -> None:
        """Questions that are under way cost the same whether or not their replies are kept."""
        self._stopping = True
        if self._asking:
            logger.info("Waiting up to %.0f s for the model's last replies.", _LAST_REPLIES_WITHIN)
        await asyncio.wait(workers, timeout=_LAST_REPLIES_WITHIN)

    async def _work(self, texts: Iterator[str]) -> None:
        for markdown in texts:
            try:
                for piece in pieces_of(markdown):
                    if self._stopping:
                        return
                    if piece.is_worth_asking:
                        await self._condense(piece)
            except ModelFailure as failure:
                self._errors[str(failure)] += 1
            self._done += 1
            await asyncio.sleep(0)  # Pages that are all remembered must not hold up a signal.

    async def _condense(self, piece: Piece) -> None:
        memos, key = self._run.memos, piece.key(self._chat.identity)
        while other := self._asking.get(key):  # Another page has the same piece.
            await other.wait()
        self._asking[key] = asyncio.Event()
        try:
            if await memos.recall(REPLIES, key) is None:
                most_tokens = len(piece.text.encode()) // 3 + _SPARE_TOKENS
                reply = await self._chat.ask(
                    INSTRUCTIONS, piece.text, piece.read, most_tokens=most_tokens
                )
                await memos.keep(REPLIES, key, reply)
        finally:
            self._asking.pop(key).set()
