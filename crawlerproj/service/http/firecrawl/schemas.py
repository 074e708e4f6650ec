"""The models of Firecrawl's responses, for the OpenAPI schema."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class _Camel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Success(_Camel):
    success: Literal[True]


class FirecrawlFailure(_Camel):
    success: Literal[False]
    code: str
    error: str


class Document(_Camel):
    markdown: str | None = None
    html: str | None = None
    raw_html: str | None = None
    links: list[str] | None = None
    images: list[str] | None = None
    metadata: dict[str, Any]
    warning: str | None = None


class Scraped(_Success):
    data: Document


class MappedLink(_Camel):
    url: str
    title: str | None = None
    description: str | None = None


class Mapped(_Success):
    links: list[MappedLink]


class Started(_Success):
    id: str
    url: str
    invalid_urls: list[str] | None = Field(None, alias="invalidURLs")


class Progress(_Success):
    status: Literal["scraping", "completed", "failed", "cancelled"]
    completed: int
    total: int
    credits_used: int
    expires_at: str
    next: str | None
    warning: str | None
    data: list[Document]


class Cancelled(_Success):
    status: Literal["cancelled"]


class PageError(_Camel):
    id: str
    timestamp: str
    url: str
    code: str
    error: str


class PageErrors(_Success):
    errors: list[PageError]
    robots_blocked: list[str]


class ActiveCrawl(_Camel):
    id: str
    team_id: str
    url: str
    options: dict[str, Any]


class ActiveCrawls(_Success):
    crawls: list[ActiveCrawl]
