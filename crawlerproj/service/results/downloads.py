"""Finds a file by its id, and makes and checks the tokens that let it be downloaded."""

import asyncio
import hashlib
import hmac
import time
from pathlib import Path
from typing import NamedTuple

import orjson

from crawlerproj.service.errors import ApiError, expired, not_found
from crawlerproj.service.jobs.manager import JobManager
from crawlerproj.service.results.file_ids import (
    FILE_TYPES,
    HTML,
    REPORT,
    REPORT_PAGE,
    RESULT,
    parse_file_id,
    with_report_page,
)
from crawlerproj.service.results.reader import Results
from crawlerproj.service.results.report import report_for_client, report_page_for_client
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import Store

TOKEN_SECONDS = 300
_REDACTORS = {REPORT: report_for_client, REPORT_PAGE: report_page_for_client}


class File(NamedTuple):
    name: str
    content: Path | bytes


class Downloads:
    def __init__(self, store: Store, settings: Settings, jobs: JobManager) -> None:
        self._store, self._settings, self._jobs = store, settings, jobs

    async def find(self, workspace: str, file_id: str) -> File:
        """Returns the job file or single-page file that an id names. Raises `ApiError`."""
        wanted = parse_file_id(file_id)
        job = wanted and self._store.jobs.by_id_prefix(workspace, wanted.job)
        if not (wanted and job):
            raise not_found("file")
        if job.expired:
            raise expired()
        name = FILE_TYPES[wanted.type]
        path = self._settings.folder_of(job.id) / name
        if wanted.type in with_report_page(job.files) and not wanted.row and path.is_file():
            if redact := _REDACTORS.get(wanted.type):
                return File(name, await asyncio.to_thread(redact, path))
            return File(name, path)

        def of_page(results: Results) -> bytes | None:
            row = results.settled.row(wanted.row)
            if row and wanted.type == RESULT:
                return orjson.dumps(results.item(row))
            body = row and wanted.type == HTML and results.settled.body_of(row)
            return body.data if body else None

        content = await self._jobs.read(job, of_page, None)
        if content is None:
            raise not_found("file")
        return File(f"{wanted.row}-{name}", content)

    def token(self, file_id: str, seconds: int = TOKEN_SECONDS) -> tuple[str, int]:
        """Returns a signed download token for a file, and the time at which it expires."""
        expires = int(time.time()) + seconds
        return f"{expires}.{self._signature(file_id, str(expires))}", expires

    def check(self, file_id: str, token: str) -> None:
        expires, _, signature = token.partition(".")
        if not hmac.compare_digest(signature.encode(), self._signature(file_id, expires).encode()):
            raise ApiError(403, "DOWNLOAD_TOKEN_INVALID", "That is no token for this file.")
        if int(expires) < time.time():
            raise ApiError(403, "DOWNLOAD_TOKEN_EXPIRED", "The token has expired. Ask for another.")

    def _signature(self, file_id: str, expires: str) -> str:
        message = f"download {file_id} {expires}".encode()
        return hmac.new(self._store.signing_secret, message, hashlib.sha256).hexdigest()
