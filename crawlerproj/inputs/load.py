"""From arguments and a config file to `Options`, or to one message that says what is wrong."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from crawlerproj import document_types
from crawlerproj.errors import UsageError
from crawlerproj.extract import selector_text
from crawlerproj.extract.html.xpath import has_regex
from crawlerproj.formats import FORMATS
from crawlerproj.inputs.config_files import read_config
from crawlerproj.inputs.suggestions import did_you_mean
from crawlerproj.option_types import Location, OrBlank
from crawlerproj.option_types.strings import quoted, quoted_pattern
from crawlerproj.options import DECLARATIONS, Options
from crawlerproj.rules.regexes import compiled

_OPTION_NAMED = {
    spelling: name
    for name, declaration in DECLARATIONS.items()
    for spelling in (name, *declaration.aliases)
}
_NEED_A_BROWSER = ("wait_for", "render_wait", "click", "ad_slots")
_EXPECTED = {
    "int_parsing": "should be a whole number",
    "int_from_float": "should be a whole number",
    "float_parsing": "should be a number",
    "bool_parsing": "should be true or false",
    "bool_type": "should be true or false",
    "path_type": "should be a path",
    "string_too_short": "should not be empty",
}


def load_options(arguments: Mapping[str, object], *, needs_seeds: bool = True) -> Options:
    """Validates `arguments`, over those of the file that `config` names. Raises `UsageError`."""
    explicit = dict(arguments)
    config = _config_path(explicit.pop("config", None))
    values = validated(explicit)
    if config:
        values = validated(read_config(config), f"{config}: ", overridden=values) | values
    options = Options.model_validate(values)
    if needs_seeds:
        check_has_seeds(options)
    check_has_store(options.crawl_id, options.store)
    needing = [name for name in _NEED_A_BROWSER if getattr(options, name)]
    if needing and options.render == "never":
        raise UsageError(f"{needing[0]} needs a browser, but render is never")
    if options.click_repeat and not options.click:
        raise UsageError("click_repeat needs click, the selector of what to press")
    missing = [name for name in ("llm_url", "llm_model") if not getattr(options, name)]
    if missing and options.needs_llm:
        raise UsageError(
            f"{'rewrite' if options.rewrite else 'classify=llm'} needs {' and '.join(missing)}: an"
            " OpenAI-compatible API, such as http://localhost:8080/v1, and the name of its model"
        )
    _check_results(options)
    if options.linear_regex:
        _check_all_linear(options)
    return options


def _check_results(options: Options) -> None:
    if options.rows and not options.extract:
        raise UsageError("rows needs extract, the fields to take from each item")
    if options.documents and not document_types.is_installed():
        raise UsageError(
            "documents needs the extra `documents`."
            f" Install it with: {document_types.INSTALL_COMMAND}"
        )
    for name in options.formats:
        FORMATS[name].check_installed()


def _check_all_linear(options: Options) -> None:
    for name in ("domain", "delimiter", "target", "include", "exclude"):
        check_linear(name, getattr(options, name))
    selectors = [*options.select, options.rows or "", *map(selector_text, options.extract.values())]
    if selector := next(filter(has_regex, selectors), None):
        raise UsageError(
            f"{quoted_pattern(selector)} has a regex, which XPath can't match with RE2 as"
            " linear_regex asks: use contains() or starts-with()"
        )


def check_has_seeds(options: Options) -> None:
    if not options.urls and options.urls_file is None:
        raise UsageError("no URL to start from: give urls, or a file of them as urls_file")


def check_has_store(crawl_id: str | None, store: str | None) -> None:
    if crawl_id and not store:
        raise UsageError("crawl_id names a crawl in a database, so it needs store")


def check_linear(name: str, value: object) -> None:
    """Raises `UsageError` if RE2 can't take a regex of that option."""
    regexes = [value] if isinstance(value, str) else []
    if isinstance(value, list):
        regexes = [text.removeprefix("re:") for text in value if text.startswith("re:")]
    for regex in regexes:
        try:
            compiled(regex, linear=True)
        except ImportError:
            raise UsageError("linear_regex needs RE2: pip install 'crawlerproj[server]'") from None
        except re.error as error:
            raise UsageError(
                f"{name}: RE2, which has no lookaround or backreferences, can't take"
                f" {quoted_pattern(regex)}: {error}"
            ) from None


def _config_path(value: object) -> Path | None:
    if value is None:
        return None
    try:
        return TypeAdapter[Path | None](OrBlank[Location]).validate_python(value)
    except ValidationError:
        raise UsageError("config: should be the path of a JSON or TOML file") from None


def validated(
    given: Mapping[str, object], source: str = "", overridden: Mapping[str, object] = {}
) -> dict[str, Any]:
    """Each value under its option's own name. Messages use the name as it was typed."""
    values: dict[str, Any] = {}
    typed_as: dict[str, str] = {}
    for typed, value in given.items():
        # Scrapyd adds `_job` and the like; editors read `$schema`.
        if typed.startswith("_") or typed == "$schema":
            continue
        name = _option_name(typed, source)
        if name in overridden or (value is None and Options.model_fields[name].default is not None):
            continue
        try:
            value = getattr(Options.model_validate({name: value}), name)
        except ValidationError as error:
            raise UsageError(f"{source}{typed}: {_describe(error.errors()[0], name)}") from None
        if values.setdefault(name, value) != value:
            raise UsageError(
                f"{source}{typed_as[name]} and {typed} are one option, given different values"
            )
        typed_as[name] = typed
    return values


def _option_name(typed: str, source: str) -> str:
    if name := _OPTION_NAMED.get(typed.replace("-", "_")):
        return name
    if typed == "config":
        raise UsageError(f"{source}a config file can't name another")
    nearest = did_you_mean(typed, [*_OPTION_NAMED, "config"])
    raise UsageError(f"{source}unknown option {quoted(typed)}{nearest}")


def _describe(error: ErrorDetails, name: str) -> str:
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    message = _EXPECTED.get(error["type"]) or error["msg"].removeprefix("Input ").replace(
        "a valid ", "a "
    )
    value = error["input"]
    if DECLARATIONS[name].redact or value == "" or not isinstance(value, str | int | float):
        return message
    message += f", not {quoted(value) if isinstance(value, str) else value}"
    if error["type"] == "literal_error":
        message += did_you_mean(str(value), re.findall(r"'(.+?)'", error["ctx"]["expected"]))
    return message
