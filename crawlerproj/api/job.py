"""One call's crawl: starts its process, acts on its messages, and sees that it ends."""

import asyncio
import contextlib
import inspect
import logging
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from crawlerproj.api.display import progress_line
from crawlerproj.api.pages import Page
from crawlerproj.api.process import CrawlProcess
from crawlerproj.api.result import Crawl
from crawlerproj.engine.ipc.protocol import STOP, TAKEN, Kind, Order
from crawlerproj.engine.notices import logger
from crawlerproj.errors import CrawlError, UsageError
from crawlerproj.inputs.load import load_options
from crawlerproj.records import Verdict

_STOPPED = "Stopped: the same call goes on from here."


class Job:
    """Raises `UsageError` for invalid options. Nothing starts before the first `advance`."""

    def __init__(
        self,
        arguments: Mapping[str, object],
        *,
        on_url: Callable[[str], object] | None = None,
        pages: bool = False,
        sampled: bool = False,
        progress: bool,
        summary: bool = True,
    ) -> None:
        if on_url is not None and not callable(on_url):
            raise UsageError("on_url: should be a function; several URLs go in one list")
        options = load_options(arguments).model_dump(mode="json", exclude_unset=True)
        self._order = Order(options=options, pages=pages, urls=on_url is not None, sampled=sampled)
        self._on_url, self._cwd, self._logs_summary = on_url, Path.cwd(), summary
        self._line = progress_line(wanted=progress, on_terminal=not pages)
        self._process: CrawlProcess | None = None
        self._reader = ThreadPoolExecutor(1, "crawlerproj")  # It has no thread until it is used.
        self._folder: Path | None = None
        self._crawl_id: str | None = None
        self._result: Crawl | None = None
        self._ended = self._closed = False

    def advance(self) -> Page | None:
        """Runs to the next page if pages are wanted, or else to the end, which gives None."""
        if self._closed:
            return None
        try:
            process = self._resume()
            while message := process.receive():
                kind, value = message
                if kind is Kind.PAGE:
                    return Page(value)
                if inspect.iscoroutine(answer := self._handle(kind, value)):
                    answer.close()
                    raise UsageError("on_url: an asynchronous function needs `acrawl`")
        except BaseException:
            self.close()
            raise
        self.close()
        self._check_ended(process)
        return None

    async def advance_async(self) -> Page | None:
        if self._closed:
            return None
        try:
            process = self._resume()
            while message := await asyncio.wrap_future(self._reader.submit(process.receive)):
                kind, value = message
                if kind is Kind.PAGE:
                    return Page(value)
                if inspect.isawaitable(answer := self._handle(kind, value)):
                    await answer
        except GeneratorExit:  # Its task was destroyed, and may await nothing more.
            self.close()
            raise
        except BaseException:
            await self.close_async()
            raise
        await self.close_async()
        self._check_ended(process)
        return None

    def result(self) -> Crawl:
        if not self._closed or self._folder is None:
            raise CrawlError("The crawl has no result: it is still running, or never began.")
        store = self._order["options"].get("store")
        self._result = self._result or Crawl(self._folder, store=store, crawl_id=self._crawl_id)
        return self._result

    def close(self) -> None:
        """Stops the crawl if it still runs, and returns when its folder is free."""
        if self._closed:
            return
        self._closed = True
        self._reader.shutdown(wait=False)
        if self._process:
            try:
                self._process.close()
            finally:
                self._line.end(_STOPPED if self._folder else "")
            with contextlib.suppress(CrawlError):
                self.result()  # Now, or a stream's would be that of a later run in its folder.

    async def close_async(self) -> None:
        if self._process and not self._closed:
            self._process.send(STOP)  # Now, because the reader may be waiting for a message.
            await asyncio.shield(asyncio.wrap_future(self._reader.submit(self._process.close)))
        self.close()

    def kill(self) -> None:
        """For a crawl that doesn't stop when asked. Its ledger survives that."""
        if self._process:
            self._process.kill()

    def _resume(self) -> CrawlProcess:
        if self._process:
            # Only now, so that a page counts as taken once the loop's body is through with it.
            self._process.send(TAKEN)
        else:
            self._line.show("Starting")
            self._process = CrawlProcess(self._order, self._cwd)
            weakref.finalize(self, self._process.close)  # Which also runs when Python exits.
        return self._process

    def _handle(self, kind: Kind, value: Any) -> object:
        match kind:
            case Kind.URL if self._on_url is not None:
                return self._on_url(value)
            case Kind.BEGAN:
                self._folder, self._crawl_id = self._cwd / value["folder"], value["crawl_id"]
            case Kind.PROGRESS:
                self._line.show(value)
            case Kind.LOG:
                logger.log(value["level"], "%s", value["text"])
            case Kind.REFUSED:
                raise UsageError(value)
            case Kind.BROKE:
                raise CrawlError(value)
            case Kind.ENDED:
                self._end(Verdict(value["verdict"]), value["summary"])
        return None

    def _end(self, verdict: Verdict, summary: str) -> None:
        self._ended = True
        self._line.end(summary.partition("\n")[0])
        # A loop over no pages, or over half of them, must not pass for a success.
        fine = verdict in (Verdict.COMPLETE, Verdict.LIMITED)
        if self._logs_summary:
            logger.log(logging.INFO if fine else logging.WARNING, "%s", summary)

    def _check_ended(self, process: CrawlProcess) -> None:
        if not self._ended:
            raise CrawlError(
                f"The crawl's process died (exit status {process.exit_status})."
                " Nothing stored is lost: the same call goes on from here."
            )
