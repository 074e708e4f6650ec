"""Saves the linked files and the content's images that `download` asks for."""

import contextlib
import itertools
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from crawlerproj.content_types import media_type
from crawlerproj.engine.fetch.fetcher import http_error
from crawlerproj.engine.followups.client import Client
from crawlerproj.engine.followups.receiver import Receiver
from crawlerproj.engine.scrapy.meta import header
from crawlerproj.records import Entry, Fate, Outcome, Reason, failed
from crawlerproj.results.saved_files import FILES, FILES_KEPT, NOT_WANTED, SavedFile
from crawlerproj.rules import files
from crawlerproj.rules.cache import NOT_STORED
from crawlerproj.rules.verdict import is_dead_link, is_loss
from crawlerproj.store.tasks import task_name

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

PARTIALS = ".crawlerproj.downloads"  # The folder of the files that are still arriving.

_SAVED = Fate(Outcome.COLLECTED)
_PAGE_INSTEAD = failed(Reason.HTTP_ERROR, "a web page came in place of the file", 200)


class Downloads:
    topic, doing = FILES, "Saving files"

    def __init__(self, run: "Run", client: Client) -> None:
        self._run, self._client, self._globs = run, client, run.options.download
        self._numbers = itertools.count()

    def plan(self) -> Iterator[tuple[str, object]]:
        return ((it.url, it.to_note()) for it in itertools.chain(self._linked(), self._images()))

    async def do(self, task: Any) -> None:
        run, wanted = self._run, SavedFile.from_note(task)
        is_settled = wanted.fate.outcome is not Outcome.QUEUED
        is_settled &= wanted.fate.reason is not Reason.BUDGET
        if is_settled and (not wanted.file or self._is_on_disk(wanted)):
            return
        name, mode = task_name(wanted.url), run.options.cache
        wanted = SavedFile(*wanted[:3])
        earlier = self._usable(await run.memos.recall(FILES, name), wanted)
        if earlier and (mode == "offline" or (mode == "reuse" and _is_lasting(earlier))):
            result = earlier
        elif mode == "offline":
            result = self._failure(wanted, None, NOT_STORED)
        else:
            result = await self._fetch(wanted, earlier)
            if not _is_in_doubt(result.fate):
                await run.memos.keep(FILES, name, result.to_note() | {"globs": self._globs})
            if earlier and earlier.file not in ("", result.file) and _is_lasting(result):
                run.folder.remove([earlier.file])
        if result.file:
            await run.ledger.note(FILES_KEPT, {result.file: True})
        await run.ledger.note(FILES, {name: result.to_note()})

    def _linked(self) -> Iterator[SavedFile]:
        """The URLs in scope that answered with what is, or may be, a wanted file."""
        for entry, content_type in self._run.view.answered_entries():
            is_unread = entry.fate.reason is Reason.NOT_HTML
            served = entry.fate.detail if is_unread else media_type(content_type or "")
            if is_unread and " " in served:  # The detail is no media type.
                continue
            if not (is_unread or self._run.options.documents):
                continue
            kind = files.type_of(served, files.last_segment(entry.url))
            is_expected = files.is_wanted(kind, self._globs)
            if is_expected or files.is_vague(served):
                # Where nothing tells the type, a failure may have cost a wanted file.
                is_expected |= is_unread and kind == files.ANY_BYTES
                yield SavedFile(entry.url, self._page_behind(entry), is_expected)

    def _images(self) -> Iterator[SavedFile]:
        for record in self._run.view.originals() if files.wants_images(self._globs) else ():
            for url in files.images_of(record):
                kind = files.type_of("", files.last_segment(url))
                is_expected = not kind.startswith("image/") or files.is_wanted(kind, self._globs)
                yield SavedFile(url, record["url"], is_expected)

    def _page_behind(self, entry: Entry) -> str | None:
        """The page whose link led to a URL, perhaps through redirects."""
        passed = {entry.id}
        while (parent := self._run.view.parent_of(entry)) and parent.id not in passed:
            if parent.fate.outcome is not Outcome.REDIRECTED:
                return parent.url
            passed.add((entry := parent).id)
        return None

    def _usable(self, memo: dict[str, Any] | None, wanted: SavedFile) -> SavedFile | None:
        """What an earlier run learnt of a file, unless it is outdated by the folder or options."""
        if memo is None:
            return None
        globs = memo.pop("globs")
        earlier = SavedFile.from_note(memo)._replace(page=wanted.page)
        if globs != self._globs and not files.is_wanted(earlier.media_type, self._globs):
            return None
        return earlier if not earlier.file or self._is_on_disk(earlier) else None

    def _is_on_disk(self, saved: SavedFile) -> bool:
        with contextlib.suppress(OSError):
            return (self._run.folder.path / saved.file).stat().st_size == saved.bytes
        return False

    async def _fetch(self, wanted: SavedFile, earlier: SavedFile | None) -> SavedFile:
        run = self._run
        copy = earlier if earlier and earlier.file and run.options.cache != "off" else None
        receiver = Receiver(run, run.folder.path / PARTIALS / str(next(self._numbers)))
        try:
            headers = partial(_headers, copy)
            _, response, fate = await self._client.ask("GET", wanted.url, receiver, headers)
            run.raise_if_stopping()
            if fate or response is None:
                assert fate
                return self._failure(wanted, copy, fate)
            if response.status == 304 and copy:
                return copy
            if (received := receiver.received) is None:
                return self._failure(wanted, copy, http_error(response.status))
            if received.media_type in files.HTML_TYPES:
                return self._failure(wanted, copy, _PAGE_INSTEAD)
            if not received.sha256:
                return wanted._replace(fate=NOT_WANTED)
            file = files.file_name(wanted.url, received.name, received.media_type)
            self._put_in_place(receiver, file)
        finally:
            with contextlib.suppress(OSError):
                receiver.path.unlink()
        return wanted._replace(
            fate=_SAVED,
            file=file,
            media_type=received.media_type,
            bytes=received.size,
            sha256=received.sha256,
            served_from=response.url,
            etag=header(response, "ETag"),
            modified=header(response, "Last-Modified"),
        )

    def _put_in_place(self, receiver: Receiver, file: str) -> None:
        folder = self._run.folder
        folder.check_free([file])
        folder.claim([file])
        with folder.writing():
            (folder.path / file).parent.mkdir(parents=True, exist_ok=True)
            receiver.path.replace(folder.path / file)

    def _failure(self, wanted: SavedFile, copy: SavedFile | None, fate: Fate) -> SavedFile:
        if copy and _is_in_doubt(fate):
            return copy._replace(fate=fate)
        return wanted._replace(fate=fate if wanted.is_expected or copy else NOT_WANTED)


def _is_lasting(result: SavedFile) -> bool:
    """Whether a file was saved, or its server said that there is none."""
    return bool(result.file) or is_dead_link(result.fate)


def _is_in_doubt(fate: Fate) -> bool:
    """Whether a fate leaves it open what the URL holds."""
    return is_loss(fate) or fate.reason is Reason.BUDGET


def _headers(copy: SavedFile | None, url: str) -> dict[str, str]:
    headers = {"Accept-Encoding": "identity"}
    if copy and copy.served_from == url.partition("#")[0]:
        headers |= {"If-None-Match": copy.etag, "If-Modified-Since": copy.modified}
    return {name: value for name, value in headers.items() if value}
