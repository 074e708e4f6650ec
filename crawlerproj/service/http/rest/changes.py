"""The REST route for what a site's crawl found added, changed and gone."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from crawlerproj.results import changes
from crawlerproj.service.http.auth import MayRead, ServiceDep
from crawlerproj.service.http.bodies import JsonRoute
from crawlerproj.service.http.rest.jobs import JobId
from crawlerproj.service.http.rest.paging import Paged, many
from crawlerproj.service.http.rest.schemas import Many
from crawlerproj.service.records import iso
from crawlerproj.service.results.truncation import truncate_json
from crawlerproj.service.sites.comparison import State, compare

router = APIRouter(prefix="/scrapers", tags=["Jobs"], route_class=JsonRoute)


class FieldChange(BaseModel):
    before: Any
    after: Any


class Change(BaseModel):
    kind: str
    url: str
    why: str
    fields: dict[str, FieldChange]
    lines: list[str]
    truncated: bool


class Comparison(BaseModel):
    state: State
    notes: list[str]
    counts: dict[str, int]
    since: str | None


class Changes(Many[Change]):
    comparison: Comparison


@router.get("/jobs/{jobId}/changes", response_model=Changes)
async def list_changes(job_id: JobId, key: MayRead, service: ServiceDep, window: Paged) -> Any:
    """Lists what differs from the site's crawl before, with fields and lines.

    Needs `scrapers:read`. An empty list means no change only if `comparison.state` is `whole`.
    """
    found = await compare(service.jobs, service.jobs.get(key.workspace, job_id), window)
    summary = found._asdict() | {"since": found.since and iso(found.since)}
    return many(map(_item, found.changes), found.total, window) | {"comparison": summary}


def _item(change: changes.Change) -> dict[str, Any]:
    fields = {name: {"before": before, "after": after} for name, before, after in change.fields}
    whole = {"fields": fields, "lines": list(change.lines)}
    cut = {name: truncate_json(value) for name, value in whole.items()}
    return change._asdict() | cut | {"truncated": cut != whole}
