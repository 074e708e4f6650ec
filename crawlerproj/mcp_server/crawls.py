"""Starts, follows and stops the server's crawls, each of which has a process of its own."""

import asyncio
import contextlib
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crawlerproj import document_types
from crawlerproj.api.job import Job
from crawlerproj.errors import CrawlError, DamagedLedger, UsageError
from crawlerproj.mcp_server.answers import clipped
from crawlerproj.mcp_server.library import StoredCrawl, stored_crawl
from crawlerproj.mcp_server.settings import Settings
from crawlerproj.records import Verdict
from crawlerproj.store.folder import FolderInUse, take_lock

_STOP_TIMEOUT = 1.5  # Clients give a server about two seconds to exit in.
_LOCK_PATIENCE = 3.0  # The crawl of a server that was killed takes up to two seconds to end.
_REQUESTS_A_PAGE, _SPARE_REQUESTS = 10, 100


@dataclass(frozen=True)
class Request:
    """What a model asks to crawl. Requests with the same `scope` are for one crawl."""

    scope: dict[str, Any]
    limit: int
    refresh: bool = False


class Running:
    """A crawl that this server started, until a model has been told how it ended."""

    def __init__(self, request: Request, folder: Path, job: Job) -> None:
        self.request, self.folder, self._job = request, folder, job
        self.task = asyncio.create_task(job.advance_async())

    def pages(self) -> int:
        """Counts the pages that this run has stored so far. It blocks."""
        with contextlib.suppress(CrawlError):  # Its ledger may be half made.
            if (stored := stored_crawl(self.folder)) and not stored.run.verdict:
                return stored.pages
        return 0

    async def stop(self) -> None:
        """Asks the process to end, and kills it if it is slow to. Its ledger survives either."""
        if self.task.cancel() and (await asyncio.wait([self.task], timeout=_STOP_TIMEOUT))[1]:
            self._job.kill()
            await asyncio.wait([self.task])


class Crawls:
    """Gives each scope one folder, and at most one process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._started: dict[Path, Running] = {}
        self._starting = asyncio.Lock()

    def folder_for(self, request: Request) -> Path:
        """Names a crawl's folder by a digest, so that no text of a model's is in a path."""
        digest = hashlib.sha256(json.dumps(request.scope, sort_keys=True).encode()).hexdigest()
        return self._settings.data / f"mcp-{digest[:16]}"

    async def start(self, request: Request) -> Running | None:
        """Joins, resumes or begins a crawl. Returns None if the stored one answers the request."""
        folder = self.folder_for(request)
        async with self._starting:
            known = self._started.get(folder)
            if known and (not known.task.done() or known.request == request):
                return known
            self._started.pop(folder, None)
            try:
                stored = await asyncio.to_thread(stored_crawl, folder)
            except DamagedLedger:
                if not request.refresh:
                    raise CrawlError(
                        "The stored crawl is damaged. To begin it anew, call with refresh=true."
                    ) from None
                stored = None
            if stored and not request.refresh and _answers(stored, request):
                return None
            self._check_room()
            job = await asyncio.to_thread(self._job, request, folder, stored)
            running = self._started[folder] = Running(request, folder, job)
            return running

    def finish(self, running: Running) -> None:
        """Forgets a crawl that has ended. Raises its `CrawlError`, if it broke."""
        if self._started.get(running.folder) is running:
            del self._started[running.folder]
        if not running.task.cancelled():
            running.task.result()

    async def stop(self, request: Request) -> None:
        """Stops a crawl, if it is running."""
        async with self._starting:
            if running := self._started.pop(self.folder_for(request), None):
                await asyncio.shield(running.stop())

    async def close(self) -> None:
        """Stops every crawl."""
        await asyncio.gather(*(running.stop() for running in self._started.values()))

    def _check_room(self) -> None:
        busy = [it.request.scope for it in self._started.values() if not it.task.done()]
        if len(busy) >= self._settings.max_running:
            raise UsageError(
                "No more crawls may run at once. Call `crawl` with the arguments of one of these"
                " to wait for it, or add stop=true to stop it:\n"
                + "\n".join(clipped(json.dumps(scope), 4000) for scope in busy)
            )

    def _job(self, request: Request, folder: Path, stored: StoredCrawl | None) -> Job:
        try:
            take_lock(folder, _LOCK_PATIENCE).release()
        except FolderInUse:
            raise UsageError(
                "Another process is running this crawl. `search`, `read` and `explain` see its"
                " pages so far. Call `crawl` again later for its result."
            ) from None
        is_resumed = stored is not None and not stored.run.verdict
        limit = max(request.limit, stored.pages if stored and is_resumed else 0)
        is_extended = stored and stored.run.verdict is Verdict.LIMITED and not request.refresh
        documents = document_types.is_installed()
        if stored and is_resumed:  # A run must end with the options that it began with.
            documents = bool(stored.run.options.get("documents"))
        options = {
            "out": folder,
            "fresh": stored is None and request.refresh,  # Sets a damaged ledger aside.
            "limit": limit,
            # `limit` counts only what is collected, which a site of errors would never reach.
            "max_requests": limit * _REQUESTS_A_PAGE + _SPARE_REQUESTS,
            "cache": "reuse" if is_extended else "revalidate",
            "documents": documents,
            "allow_private": self._settings.allow_private,
        }
        return Job(request.scope | options, progress=False, summary=False)


def _answers(stored: StoredCrawl, request: Request) -> bool:
    if stored.run.verdict is Verdict.LIMITED:
        return request.limit <= (stored.run.options.get("limit") or 0)
    return stored.run.verdict in (Verdict.COMPLETE, Verdict.INCOMPLETE)
