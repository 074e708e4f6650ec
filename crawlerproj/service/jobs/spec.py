"""Turns a client's request and the operator's settings into the options of a crawl."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

import orjson

from crawlerproj import document_types
from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import check_linear, load_options, validated
from crawlerproj.option_types.login import without_values
from crawlerproj.option_types.network import seed_url, without_login
from crawlerproj.options import Options
from crawlerproj.service.address_policy import first_private_url
from crawlerproj.service.errors import Issue, invalid, invalid_value, unavailable
from crawlerproj.service.jobs.requests import CLIENT_OPTIONS, BatchRequest, CrawlRequest, as_given
from crawlerproj.service.records import Product
from crawlerproj.service.results.file_ids import OFFERED_FORMATS
from crawlerproj.service.settings import Settings
from crawlerproj.service.validation import parse_model

REDACTED = "***"
SECRET_OPTIONS = ("headers", "cookies")

_OPTION_ALIASES = {
    "maxDepth": "depth",
    "includePaths": "include",
    "excludePaths": "exclude",
    "waitFor": "wait_for",
    "extractRules": "extract",
}
_WITH_REGEXES = ("domain", "delimiter", "target", "include", "exclude")
_MAX_RULE_BYTES = 4096  # Python checks a regex too, which takes time that grows with its length.
_MAX_VALUE_BYTES = 16 * 1024
_MAX_URL_LENGTH = 8192
_UPPER_LIMITS = {"max_bytes": 32 * 2**20, "retries": 10, "timeout": 300, "render_wait": 60}
_URLS_SHOWN = 100


@dataclass(frozen=True)
class JobSpec:
    """A validated job request, with the crawl options that it translates to."""

    product: Product
    request: dict[str, Any] = field(repr=False)  # As it was given, with its secrets.
    input: dict[str, Any]  # The request with its defaults, and without its secrets.
    options: dict[str, Any] = field(repr=False)  # For the crawl, less `out`.


async def build_spec(product: Product, body: object, settings: Settings) -> JobSpec:
    """Validates a request body and its URLs' addresses into a `JobSpec`. Raises `ApiError`."""
    spec = await asyncio.to_thread(_build_spec, product, body, settings)
    urls = spec.options["urls"]
    if refused := await first_private_url(urls, allow_private=settings.allow_private):
        raise invalid_value(f"urls.{refused[0]}", refused[1])
    return spec


def redacted(request: dict[str, Any]) -> dict[str, Any]:
    """Returns a valid request with its secrets masked and a long list of URLs shortened."""
    urls = request["urls"]
    public: dict[str, Any] = {
        name: dict.fromkeys(request[name], REDACTED) for name in SECRET_OPTIONS if request.get(name)
    }
    if request.get("login"):
        public["login"] = without_values(request["login"])
    more = {"urlCount": len(urls)} if len(urls) > _URLS_SHOWN else {}
    listed = [without_login(seed_url(url)) for url in urls[:_URLS_SHOWN]]
    return request | public | {"urls": listed} | more


def checked_seed(url: str) -> str:
    """Returns a client's URL in its normal form. Raises `ValueError`."""
    if len(url) > _MAX_URL_LENGTH:
        raise ValueError(f"is longer than {_MAX_URL_LENGTH:,} characters")
    return seed_url(url)


def _build_spec(product: Product, body: object, settings: Settings) -> JobSpec:
    request = parse_model(CrawlRequest if product is Product.CRAWLER else BatchRequest, body)
    given, options = as_given(request), dict[str, Any]()
    issues = [*_add_seeds(request.urls, options), *_add_options(given, options)]
    if (given.get("limit") or 0) > settings.max_pages:
        issues.append(Issue("limit", f"should be at most {settings.max_pages}"))
    if issues:
        raise invalid(issues)
    defaults: dict[str, Any] = {"outputFormat": request.output_format}
    if isinstance(request, CrawlRequest):
        # The default may be above the operator's maximum.
        limit = min(request.limit or settings.max_pages, settings.max_pages)
        defaults |= {"limit": limit} | ({} if "depth" in given else {"maxDepth": 1})
        options = {"depth": 1, **options, "limit": limit, "limit_counts": "processed"}
    else:
        options |= {"depth": 0, "traps": False}
    _add_rendering(request, options)
    _check_models(options, settings)
    if options.get("check_links") and not options.get("formats"):
        options["formats"] = ["links"]  # Or no file would have what the checks found.
    formats = [*options.get("formats", ()), *["text"] * ("text" in request.output_format)]
    given |= {
        name: options[name] for name in (*SECRET_OPTIONS, "login", "formats") if name in options
    }
    options = settings.options | options | _proxy(request, settings)
    options |= {"formats": formats, "allow_private": settings.allow_private, "linear_regex": True}
    try:
        load_options(options | {"urls": options["urls"][:1]})
    except UsageError as error:
        raise invalid_value("", str(error)) from None
    in_force = {"limit": defaults["limit"]} if "limit" in defaults else {}
    return JobSpec(product, given, redacted(defaults | given | in_force), options)


def _add_seeds(urls: list[str], options: dict[str, Any]) -> Iterator[Issue]:
    """Adds the normalised seed URLs to `options`, and yields an issue for each invalid one."""
    options["urls"] = []
    for position, url in enumerate(urls):
        try:
            options["urls"].append(checked_seed(url))
        except ValueError as error:
            yield Issue(f"urls.{position}", str(error))


def _add_options(given: dict[str, Any], options: dict[str, Any]) -> Iterator[Issue]:
    """Adds the client's crawl options to `options`, and yields an issue for each invalid one."""
    for parameter, value in given.items():
        name = _OPTION_ALIASES.get(parameter, parameter)
        if name not in CLIENT_OPTIONS:
            continue
        if name != parameter and name in given:
            yield Issue(parameter, f"is another name for {name}: give only one")
            continue
        try:
            options |= _validated_option(name, value)
        except UsageError as error:
            yield Issue(parameter, str(error).removeprefix(f"{name}: "))


def _validated_option(name: str, value: object) -> dict[str, Any]:
    maximum = _MAX_RULE_BYTES if name in _WITH_REGEXES else _MAX_VALUE_BYTES
    try:
        if len(orjson.dumps(value)) > maximum:
            raise UsageError(f"is larger than {maximum:,} bytes")
        values = validated({name: value})
        orjson.dumps(values)  # As they will travel to the crawl's process.
    except RecursionError:
        raise UsageError("is nested too deeply") from None
    except orjson.JSONEncodeError:
        raise UsageError("holds a number that is too large, or text that is not Unicode") from None
    if name in _WITH_REGEXES:
        check_linear(name, values.get(name))
    if name in _UPPER_LIMITS and values.get(name, 0) > _UPPER_LIMITS[name]:
        raise UsageError(f"should be at most {_UPPER_LIMITS[name]}")
    if values.get("documents") and not document_types.is_installed():
        raise UsageError(
            f"needs the extra `documents` on the server: {document_types.INSTALL_COMMAND}"
        )
    for form in values.get("formats", ()):
        _check_offered(form)
    return values


def _check_offered(form: str) -> None:
    if form == "html":
        raise UsageError("html is a folder of files: ask for it in outputFormat")
    if form not in OFFERED_FORMATS:
        raise UsageError(f"{form} can't be downloaded: choose from {', '.join(OFFERED_FORMATS)}")
    OFFERED_FORMATS[form].check_installed()


def _add_rendering(request: BatchRequest, options: dict[str, Any]) -> None:
    if request.js_rendering and options.setdefault("render", "always") != "always":
        raise invalid_value("jsRendering", "is true, but render is not always")
    if request.wait_for_selector and options.get("render") != "always":
        raise invalid_value("waitFor", "requires jsRendering: true")


def _check_models(options: dict[str, Any], settings: Settings) -> None:
    wanted = Options.model_construct(**options)
    if wanted.needs_llm and not settings.options.get("llm_url"):
        feature = "rewrite" if wanted.rewrite else "classify"
        raise unavailable(feature, f"{feature} needs a language model, and the operator set none.")
    if wanted.classify == "local" and not find_spec("onnxruntime"):
        raise unavailable("classify", "The operator has not installed the extra `classify`.")


def _proxy(request: BatchRequest, settings: Settings) -> dict[str, str]:
    kind, country = request.proxy_type, request.proxy_country
    if kind is None and country is None:
        return {}
    of_kind = [proxy for proxy in settings.proxies if kind in (None, proxy.type)]
    for proxy in of_kind:
        if country is None or country.upper() == proxy.country:
            return {"proxy": proxy.url}
    available = (
        ", ".join(f"{proxy.type} in {proxy.country}" for proxy in settings.proxies) or "none"
    )
    name = "proxyCountry" if of_kind or kind is None else "proxyType"
    raise invalid_value(name, f"the operator has no such proxy; there are: {available}")
