"""The REST API's response models. `serializers.py` and `results/reader.py` supply the values."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from crawlerproj.service.records import Product, Scope, Status
from crawlerproj.service.results.file_ids import FILE_CONTENTS

T = TypeVar("T")


class One(BaseModel, Generic[T]):
    data: T


class Meta(BaseModel):
    page: int
    per_page: int
    total: int
    total_pages: int


class Many(BaseModel, Generic[T]):
    data: list[T]
    meta: Meta


class Error(BaseModel):
    code: str
    message: str
    details: dict[str, Any]


class Failure(BaseModel):
    error: Error


class Counters(BaseModel):
    total: int
    processed: int
    billable_success: int
    non_billable_failed: int = Field(description="Failures, and answers that were no page.")
    skipped: int
    credits_spent: int = Field(description="1 for a page, or 5 if rendered. Nothing is charged.")


class File(BaseModel):
    id: str
    file_id: str
    file_type: str = Field(
        description="\n".join(f"- `{kind}`: {words}" for kind, words in FILE_CONTENTS.items())
    )
    created_at: str


class Job(BaseModel):
    id: str
    product_code: Product
    status: Status
    input: dict[str, Any] = Field(
        description="The request, less its secrets. A batch that left rows out adds"
        " `skippedRowCount`, and `skippedRows` with the `line` and `reason` of the first 1,000."
    )
    counters: Counters
    files: list[File]
    correlation_id: str
    created_at: str
    started_at: str | None
    finished_at: str | None
    site_id: str | None
    verdict: str | None
    error: str | None
    expired: bool


class Result(BaseModel):
    url: str
    final_url: str
    depth: int
    status: Literal["finished", "failed", "skipped"]
    result_payload: dict[str, Any] | None
    result_file_id: str
    execution_status: Literal["success", "failed", "skipped"]
    billing_status: Literal["billed", "not_billed"]
    billable_result_category: str | None
    non_billable_failure_category: str | None
    credits_spent: int
    target_http_status: int | None
    outcome: str
    reason: str | None
    detail: str
    created_at: str


class Token(BaseModel):
    token: str
    expires_at: str


class Site(BaseModel):
    id: str
    name: str
    options: dict[str, Any]
    cron: str | None
    timezone: str
    enabled: bool
    next_run_at: str | None
    last_job_id: str | None
    last_job_status: Status | None
    error: str | None
    created_at: str


class SitePage(BaseModel):
    url: str
    title: str
    categories: list[dict[str, Any]]
    slots: list[dict[str, Any]]
    confirmed_at: str


class Key(BaseModel):
    id: str
    name: str
    prefix: str
    workspace: str
    scopes: list[Scope]
    created_at: str
    revoked_at: str | None


class NewKey(Key):
    key: str
