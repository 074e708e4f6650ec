"""The bodies of Firecrawl's requests. Unsupported parameters are rejected here, with a reason."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from crawlerproj import document_types
from crawlerproj.service.jobs.requests import StrictModel
from crawlerproj.service.settings import MAX_BATCH_URLS

Format = Literal["markdown", "html", "rawHtml", "links", "images"]
FORMATS = get_args(Format)

_NO_MODEL = "no language model reads pages for this API"
_NO_CACHE = "there is no cache of pages"


def _unsupported(why: str, unless: object = None) -> BeforeValidator:
    """Builds a validator that rejects any value but `unless`, and says why."""

    def check(value: object) -> object:
        if value != unless:
            shown = f"{str(value).lower()} " if isinstance(value, bool) else ""
            raise ValueError(f"{shown}is not supported: {why}")
        return value

    return BeforeValidator(check)


def _format_name(given: object) -> object:
    name = given.get("type") if isinstance(given, dict) else given
    if isinstance(name, str) and name not in FORMATS:
        raise ValueError(f"{name[:40]} is not supported: the formats are {', '.join(FORMATS)}")
    if isinstance(given, dict) and (other := next((k for k in given if k != "type"), None)):
        raise ValueError(f"{other[:40]} is not supported: a format has only a type")
    return name


def _action_type(given: object) -> object:
    if given not in ("wait", "click"):
        raise ValueError("is not supported: the actions are wait, for a selector, and click")
    return given


def _parser(given: object) -> object:
    if not document_types.is_installed():
        raise ValueError(f"is not supported without: {document_types.INSTALL_COMMAND}")
    return PdfParser.model_validate({"type": given} if isinstance(given, str) else given)


def _not_ocr(mode: object) -> object:
    if mode == "ocr":
        raise ValueError("ocr is not supported: only a PDF's own text is read")
    return mode


def _not_only(sitemap: object) -> object:
    if sitemap == "only":
        raise ValueError('only is not supported: map with sitemap "only", and batch scrape that')
    return sitemap


Absent = Annotated[None, _unsupported("this service has no such feature")]
Off = Annotated[Literal[False], _unsupported("this service has no such feature", False)]
Url = Annotated[str, Field(max_length=8192, repr=False, examples=["https://example.com/"])]
Rules = Annotated[list[Annotated[str, Field(min_length=1, max_length=1000)]], Field(max_length=100)]
Milliseconds = Annotated[int, Field(ge=1, le=300_000)]
Concurrency = Annotated[int, Field(ge=1)]
Webhook = Annotated[None, _unsupported("register one for the workspace at /api/v1/webhooks")]


class _Parameters(StrictModel):
    model_config = ConfigDict(alias_generator=to_camel)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        is_object = isinstance(given, dict)
        return {k: v for k, v in given.items() if v is not None} if is_object else given


class _Request(_Parameters):
    origin: str = Field("", description="Names the client. It has no effect.")
    integration: str = Field("", description="Names the client. It has no effect.")
    threat_protection: Absent = None
    audit_metadata: Absent = None
    zero_data_retention: Annotated[
        Literal[False], _unsupported("results are kept until they expire", False)
    ] = False


class Location(_Parameters):
    country: str | None = Field(None, description="That of one of the operator's proxies.")
    languages: Rules = Field([], description="For the header Accept-Language.")


class Action(_Parameters):
    type: Annotated[Literal["wait", "click"], BeforeValidator(_action_type)]
    milliseconds: Annotated[None, _unsupported("wait for a selector, or give waitFor")] = None
    selector: str = Field(min_length=1)


class PdfParser(_Parameters):
    type: Literal["pdf"]
    mode: Annotated[Literal["fast", "auto"], BeforeValidator(_not_ocr)] = "auto"
    max_pages: Annotated[None, _unsupported("a PDF is read whole")] = None
    pages: Off = False
    blocks: Off = False
    page_markers: Off = False


class ScrapeOptions(_Request):
    formats: list[Annotated[Format, BeforeValidator(_format_name)]] = Field(
        ["markdown"], max_length=20
    )
    only_main_content: bool = True
    include_tags: Rules = Field([], description="CSS selectors of the content.")
    exclude_tags: Rules = Field([], description="CSS selectors of what to leave out.")
    headers: dict[str, str] = Field({}, repr=False)
    timeout: Milliseconds | None = None
    actions: list[Action] = Field([], max_length=50, description="At most one of each type.")
    location: Location = Location()
    proxy: Literal["basic", "auto", "stealth", "enhanced"] = "auto"
    skip_tls_verification: bool = False
    fast_mode: bool = Field(False, description="Never use the browser.")
    max_age: int = Field(0, ge=0, description="Always met: every page is fetched anew.")
    store_in_cache: bool = Field(False, description="No page is kept for later requests.")
    wait_for: int = Field(
        0, ge=0, le=60_000, description="Milliseconds to leave the page running in the browser."
    )

    mobile: Annotated[Literal[False], _unsupported("no phone is emulated", False)] = False
    block_ads: Annotated[Literal[True], _unsupported("ads are always blocked", True)] = True
    remove_base64_images: Annotated[
        Literal[True], _unsupported("such images are always removed", True)
    ] = Field(True, alias="removeBase64Images")
    parsers: list[Annotated[Literal["pdf"] | PdfParser, BeforeValidator(_parser)]] | None = Field(
        None, max_length=20, description="With an empty list, no document is read."
    )
    min_age: Annotated[None, _unsupported(_NO_CACHE)] = None
    lockdown: Annotated[Literal[False], _unsupported(_NO_CACHE, False)] = False
    check_prompt_injection: Annotated[Literal[False], _unsupported(_NO_MODEL, False)] = False
    redact_pii: Off = Field(False, alias="redactPII")
    domain_tools: Off = False
    tool_detail: Absent = None
    profile: Absent = None
    use_mock: Absent = None


class Scrape(ScrapeOptions):
    url: Url


class BatchScrape(ScrapeOptions):
    urls: list[str] = Field(
        min_length=1, max_length=MAX_BATCH_URLS, examples=[["https://example.com/"]], repr=False
    )
    ignore_invalid_urls: bool = Field(True, alias="ignoreInvalidURLs")
    max_concurrency: Concurrency | None = Field(None, description="For each host.")

    webhook: Webhook = None
    append_to_id: Annotated[None, _unsupported("start another batch")] = None


class Crawl(_Request):
    url: Url
    include_paths: Rules = Field([], description="RE2 regexes, searched in a link's path.")
    exclude_paths: Rules = Field([], description="RE2 regexes, searched in a link's path.")
    regex_on_full_url: bool = Field(False, alias="regexOnFullURL")
    max_discovery_depth: int | None = Field(None, ge=0, le=1_000_000)
    sitemap: Annotated[Literal["include", "skip"], BeforeValidator(_not_only)] = "include"
    limit: int | None = Field(None, ge=1, description="10,000, or the operator's maximum.")
    crawl_entire_domain: bool = False
    allow_subdomains: bool = False
    ignore_query_parameters: bool = False
    deduplicate_similar_urls: bool = Field(True, alias="deduplicateSimilarURLs")
    ignore_robots_txt: bool = False
    delay: float | None = Field(None, ge=0, le=3600, description="Seconds between requests.")
    max_concurrency: Concurrency | None = Field(None, description="For each host.")
    scrape_options: ScrapeOptions = ScrapeOptions()

    allow_external_links: Annotated[
        Literal[False], _unsupported("ask for the format links, and batch scrape them", False)
    ] = False
    prompt: Annotated[None, _unsupported("give includePaths and the other rules yourself")] = None
    robots_user_agent: Absent = None
    webhook: Webhook = None


class Map(_Request):
    url: Url
    search: str = Field("", max_length=500, description="Words to look for in URLs and titles.")
    sitemap: Literal["include", "skip", "only"] = "include"
    include_subdomains: bool = True
    ignore_query_parameters: bool = True
    ignore_cache: bool = Field(False, description="Always met: sitemaps are fetched anew.")
    limit: int = Field(5000, ge=1, le=100_000)
    timeout: Milliseconds = Field(30_000, description="What is found by then is given.")
    location: Location = Location()
