"""Reads a job's results from its ledger. Everything here blocks, so call it in a thread."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel

from crawlerproj.errors import UsageError
from crawlerproj.records import Outcome, Page
from crawlerproj.service.records import Job, iso
from crawlerproj.service.results.file_ids import HTML, RESULT, FileId
from crawlerproj.service.results.truncation import truncate_json, truncate_text
from crawlerproj.store.folder import Folder
from crawlerproj.store.settled import Row, Settled, Totals

PLAIN_CREDITS, RENDERED_CREDITS = 1, 5
# The counter of answers that were skipped, such as a PDF. The REST API counts them as failed.
NOT_PAGES = "not_pages"

_STATUSES = {"read": "finished", "failed": "failed", "skipped": "skipped"}
_OWN_KEYS = ("markdown", "text", "extract")
_IN_THE_ITEM = ("url", "requested_url", "status", "depth")


class Results:
    """Reads one job's run in an open crawl folder."""

    def __init__(self, folder: Folder, job: Job) -> None:
        self.folder, self.job = folder, job
        self.view = folder.view(job.run)
        self.settled = Settled(folder.database, job.run)

    def record(self, row: Row) -> Page | None:
        page = self.settled.page_of(row)
        return None if page is None else self.view.record(page)

    def item(self, row: Row, *, payload: bool = True) -> dict[str, Any]:
        """Returns one URL's result in the REST API's format."""
        billed, url_status = row.kind == "read", row.fate
        detail = url_status.detail
        if url_status.outcome is Outcome.REDIRECTED:
            detail = f"leads to {detail}, which has a result of its own"
        return {
            "url": row.requested_url,
            "final_url": row.url,
            "depth": row.depth,
            "status": _STATUSES[row.kind],
            "result_payload": self.payload(row) if payload else None,
            "result_file_id": str(FileId(self.job.id, RESULT, row.id)),
            "execution_status": "success" if billed else row.kind,
            "billing_status": "billed" if billed else "not_billed",
            "billable_result_category": _category(row) if billed else None,
            "non_billable_failure_category": None
            if billed
            else url_status.reason or url_status.outcome,
            "credits_spent": credits_of(row),
            "target_http_status": url_status.status,
            "outcome": url_status.outcome,
            "reason": url_status.reason,
            "detail": detail,
            "created_at": iso(row.ended / 1e6),
        }

    def payload(self, row: Row) -> dict[str, Any] | None:
        """Returns a page's content in the job's output formats, truncated to the inline limit."""
        record = self.record(row) or {}
        if not record and row.kind != "read":
            return None
        wanted = [*self.job.outputs, "extract"]
        whole = {name: record[name] for name in _OWN_KEYS if name in wanted and name in record}
        if record and "json" in wanted:
            left_out = (*_OWN_KEYS, *_IN_THE_ITEM)
            whole["json"] = {to_camel(k): v for k, v in record.items() if k not in left_out}
        payload = {
            k: truncate_text(v) if isinstance(v, str) else truncate_json(v)
            for k, v in whole.items()
        }
        if cut := {name: True for name in whole if payload[name] != whole[name]}:
            payload["contentTruncated"] = cut
        if cut or "html" in wanted:
            payload["htmlFileId"] = str(FileId(self.job.id, HTML, row.id))
        return payload


@contextlib.contextmanager
def results_in(path: Path, job: Job) -> Iterator[Results | None]:
    """Opens the results in a job's folder. Yields None if its crawl has not begun."""
    try:
        folder = Folder(path)
    except UsageError:  # There is no ledger, or it is just being made.
        yield None
        return
    with folder:
        yield Results(folder, job)


def credits_of(row: Row) -> int:
    return (RENDERED_CREDITS if row.rendered else PLAIN_CREDITS) * (row.kind == "read")


def counters_of(totals: Totals, job: Job) -> dict[str, int]:
    processed = totals.read + totals.failed
    queued = totals.queued
    if not any(totals) and not job.has_ended:
        queued = job.input.get("urlCount", len(job.input["urls"]))
    if limit := job.input.get("limit"):
        queued = max(0, min(queued, limit - processed))
    plain = totals.read - totals.rendered
    return {
        "total": processed + totals.skipped + queued,
        "processed": processed,
        "billable_success": totals.read,
        "non_billable_failed": totals.failed,
        NOT_PAGES: totals.not_pages,
        "skipped": totals.skipped,
        "credits_spent": plain * PLAIN_CREDITS + totals.rendered * RENDERED_CREDITS,
    }


def _category(row: Row) -> str:
    return "rendered_page" if row.rendered else "page"
