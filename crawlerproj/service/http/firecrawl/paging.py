"""Reads a job's documents a bounded page at a time, in the order in which they were committed."""

import time
from typing import NamedTuple

from crawlerproj.records import Outcome
from crawlerproj.service.http.firecrawl.documents import (
    Document,
    DocumentOptions,
    DraftDocument,
    complete_document,
    draft_of,
)
from crawlerproj.service.jobs.manager import JobManager
from crawlerproj.service.records import Job
from crawlerproj.service.results.reader import Results

MAX_DOCUMENTS = 100
_MAX_BYTES = 8 * 2**20
_MAX_SECONDS = 10


class DocumentPage(NamedTuple):
    documents: list[Document]
    next_skip: int | None  # None once the job has ended and all is given.
    pages: int  # In the whole job, not counting duplicates.


class _Drafts(NamedTuple):
    by_position: dict[int, DraftDocument]
    end: int
    is_last: bool
    pages: int


async def page_of(
    jobs: JobManager, job: Job, doc_options: DocumentOptions, skip: int, maximum: int
) -> DocumentPage:
    """Returns up to `maximum` of a job's documents, from position `skip`.

    `skip` also counts the duplicates that are left out, so a position never moves.
    """
    nothing = _Drafts({}, skip, True, 0)
    drafts = await jobs.read(job, lambda it: _drafts(it, doc_options, skip, maximum), nothing)
    documents: list[Document] = []
    deadline = time.monotonic() + _MAX_SECONDS
    for position, draft in drafts.by_position.items():
        if documents and time.monotonic() > deadline:
            return DocumentPage(documents, position, drafts.pages)
        documents.append(await complete_document(draft, doc_options))
    # `job` is from before the ledger was read, so if it has ended nothing can have been missed.
    is_over = drafts.is_last and job.has_ended
    return DocumentPage(documents, None if is_over else drafts.end, drafts.pages)


def _drafts(results: Results, doc_options: DocumentOptions, skip: int, maximum: int) -> _Drafts:
    drafts: dict[int, DraftDocument] = {}
    end, size, is_last = skip, 0, False
    for row in results.settled.rows(kind="read", skip=skip):
        if doc_options.with_twins or row.fate.outcome is not Outcome.DUPLICATE:
            record = results.record(row)
            # A duplicate may be committed a moment before the page whose record it shares.
            if len(drafts) == maximum or (record is None and not results.job.has_ended):
                break
            draft = draft_of(results, row, record or {}, doc_options)
            size += draft.size(doc_options)
            if drafts and size > _MAX_BYTES:
                break
            drafts[end] = draft
        end += 1
    else:
        is_last = True
    return _Drafts(drafts, end, is_last, results.view.page_count())
