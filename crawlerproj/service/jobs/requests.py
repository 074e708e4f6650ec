"""The request bodies for a job: ScrapeIt's parameters, and the crawl options open to clients."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema, create_model
from pydantic.alias_generators import to_camel

from crawlerproj.options import DECLARATIONS, Options
from crawlerproj.service.results.file_ids import OFFERED_FORMATS
from crawlerproj.service.settings import MAX_BATCH_URLS, MAX_PAGES

# An allow list, so that a new option is the operator's until someone has thought about it.
_PAGE_OPTIONS = """
    max_requests max_time ignore_params concurrency delay jitter robots timeout retries max_bytes
    user_agent headers cookies credential_hosts verify_tls cache render wait_for click block_urls
    stealth formats content comments select extract ad_slots classify rewrite
    max_outage allow_shrink login click_repeat scroll render_wait
    chunk_size rows data only documents check_links
"""
_LINK_OPTIONS = """
    domain delimiter target include exclude depth sitemap hidden_links traps prefix_budget
    trap_policy views nofollow
"""
BATCH_OPTIONS = tuple(_PAGE_OPTIONS.split())
CLIENT_OPTIONS = (*_LINK_OPTIONS.split(), *BATCH_OPTIONS)
OPERATOR_OPTIONS = {*DECLARATIONS, "config"} - {*CLIENT_OPTIONS, "urls", "limit"}
_SCHEMAS = Options.model_json_schema()["properties"]
_SCHEMAS["formats"] |= {
    "items": {"type": "string", "enum": list(OFFERED_FORMATS)},
    "description": "Files to write. Any of them also brings `status_csv` and the job's report.",
}
_SCHEMA_KEYS = ("type", "anyOf", "items", "additionalProperties", "enum", "description")


def _scrapeit_field(name: str, default: object, description: str, **limits: Any) -> Any:
    return Field(default, alias=to_camel(name), description=description, **limits)


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, hide_input_in_errors=True)


class _Pages(StrictModel):
    urls: list[str] = Field(
        min_length=1, max_length=MAX_BATCH_URLS, examples=[["https://example.com/"]], repr=False
    )
    output_format: list[Literal["html", "text", "markdown", "json"]] = _scrapeit_field(
        "output_format", ["json"], "What each page's result holds.", min_length=1, max_length=4
    )
    js_rendering: bool = _scrapeit_field(
        "js_rendering", False, "Render every page. Without it, only empty script shells are."
    )
    wait_for_selector: str | None = Field(
        None, alias="waitFor", description="A CSS selector to await. Needs `jsRendering`."
    )
    extract_rules: dict[str, str] = _scrapeit_field(
        "extract_rules", {}, "Fields, and their selectors."
    )
    proxy_type: str | None = _scrapeit_field(
        "proxy_type", None, "A kind of proxy that the operator has."
    )
    proxy_country: str | None = _scrapeit_field("proxy_country", None, "Its country, such as US.")


class _Batch(_Pages):
    skip_invalid: bool = _scrapeit_field(
        "skip_invalid",
        False,
        "Run the good rows, and list the others in the job's `input.skippedRows`. Without it, one"
        " bad row refuses the batch.",
    )


class _Crawl(_Pages):
    max_depth: int = _scrapeit_field(
        "max_depth", 1, "Links from a seed; 0 is seeds only.", ge=0, le=10
    )
    limit: int | None = Field(
        100,
        ge=1,
        description="Most pages to process, failures included. Null for the operator's maximum.",
        json_schema_extra={"maximum": MAX_PAGES},
    )
    include_paths: list[str] = _scrapeit_field(
        "include_paths", [], "Globs that a link's path must match."
    )
    exclude_paths: list[str] = _scrapeit_field(
        "exclude_paths", [], "Globs of paths to skip. They win."
    )


def _with_crawl_options(name: str, base: type[BaseModel], options: tuple[str, ...]) -> Any:
    """Builds a request model that extends `base` with a field for each crawl option.

    The fields have only a schema: `spec.py` validates their values, off the event loop.
    """
    fields: dict[str, Any] = {}
    for option in options:
        schema = {key: value for key, value in _SCHEMAS[option].items() if key in _SCHEMA_KEYS}
        fields[option] = (Annotated[Any, WithJsonSchema(schema)], Field(None, repr=False))
    return create_model(name, __base__=base, **fields)


if TYPE_CHECKING:
    CrawlRequest = _Crawl
    BatchRequest = _Pages
else:
    CrawlRequest = _with_crawl_options("CrawlRequest", _Crawl, CLIENT_OPTIONS)
    BatchRequest = _with_crawl_options("BatchRequest", _Batch, BATCH_OPTIONS)


def as_given(request: BaseModel) -> dict[str, Any]:
    """Returns only the parameters that the client sent, under their API names."""
    return request.model_dump(by_alias=True, exclude_unset=True)
