"""A job's documents, a bounded page at a time, in the order in which they were settled."""

import time
from typing import NamedTuple

from crawlerproj.records import Outcome
from crawlerproj.service.http.firecrawl.documents import Document, Draft, Shape, draft_of, finished
from crawlerproj.service.jobs.manager import Jobs
from crawlerproj.service.records import Job
from crawlerproj.service.results.reader import Results

MOST_DOCUMENTS = 100
_MOST_BYTES = 8 * 2**20
_MOST_SECONDS = 10


class DocumentPage(NamedTuple):
    documents: list[Document]
    next_skip: int | None  # None once the job has ended and all is given.
    pages: int  # In the whole job, twins aside.


class _Drafts(NamedTuple):
    by_position: dict[int, Draft]
    end: int
    is_last: bool
    pages: int


async def page_of(jobs: Jobs, job: Job, shape: Shape, skip: int, most: int) -> DocumentPage:
    """`skip` counts the twins that are left out too, so it is a position that never moves."""
    nothing = _Drafts({}, skip, True, 0)
    drafts = await jobs.read(job, lambda it: _drafts(it, shape, skip, most), nothing)
    documents: list[Document] = []
    deadline = time.monotonic() + _MOST_SECONDS
    for position, draft in drafts.by_position.items():
        if documents and time.monotonic() > deadline:
            return DocumentPage(documents, position, drafts.pages)
        documents.append(await finished(draft, shape))
    # `job` is from before the ledger was read, so if it has ended nothing can have been missed.
    is_over = drafts.is_last and job.has_ended
    return DocumentPage(documents, None if is_over else drafts.end, drafts.pages)


def _drafts(results: Results, shape: Shape, skip: int, most: int) -> _Drafts:
    drafts: dict[int, Draft] = {}
    end, size, is_last = skip, 0, False
    for row in results.settled.rows(kind="read", skip=skip):
        if shape.with_twins or row.fate.outcome is not Outcome.DUPLICATE:
            record = results.record(row)
            # A twin may be settled a moment before the page whose record it shares.
            if len(drafts) == most or (record is None and not results.job.has_ended):
                break
            draft = draft_of(results, row, record or {}, shape)
            size += draft.size(shape)
            if drafts and size > _MOST_BYTES:
                break
            drafts[end] = draft
        end += 1
    else:
        is_last = True
    return _Drafts(drafts, end, is_last, results.view.page_count())
