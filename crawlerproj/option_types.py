"""The kinds of value that options take, each read from its real type or from a string.

Messages here never quote a header, a cookie or a login, because they end up in logs.
"""

import ipaddress
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import can_ada
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import CoreSchema, core_schema

from crawlerproj.extract import check_css, read_selector
from crawlerproj.rules.globs import PathPattern
from crawlerproj.rules.traps.policy import TrapPolicy

T = TypeVar("T")

Format = Literal["json", "jsonl", "csv", "markdown", "text", "html", "urls"]

# JSON and SQLite both hold this exactly, with room to double it.
_LARGEST_COUNT = 2**53
_BYTE_UNITS = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9}
_BYTE_UNITS |= {"kib": 2**10, "mib": 2**20, "gib": 2**30, "k": 2**10, "m": 2**20, "g": 2**30}

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:/|(?:https?|mailto|tel|javascript|data|about):", re.I)
_AUTHORITY = re.compile(r"[^/?#\\]*")
_HOSTNAME = re.compile(r"(?:[a-z0-9_-]+\.)*[a-z0-9_-]+\.?|\[[0-9a-f:]+\]")
_DOMAIN_ENDING = re.compile(r"\.(?:[a-z]{2,}|xn--[a-z0-9-]+)\.?$")
_FILE_ENDING = re.compile(
    r"\.(?:txt|[ct]sv|xlsx?|json|toml|xml|html?|php|aspx?|url|pdf|png|jpe?g)$"
)
_JOINED_URLS = re.compile(r"[^?#]*[,;]https?://", re.IGNORECASE)
_JSON_ARRAY = re.compile(r"\[(?![0-9a-f]*:[0-9a-f:.]*\])", re.IGNORECASE)  # Not `[::1]`.
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_COOKIE_NAME = re.compile(r"[!-:<>-~]+")
_UNSENDABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
# A regex keeps its commas, but for one outside brackets that another pattern plainly follows.
_PATTERN_IN_LIST = re.compile(
    r"\s*re:(?:\\.|\[(?:\\.|[^\]\\])*\]|\((?:\\.|[^()\\])*\)|[^,]|,(?!\s*(?:[/*]|re:|$)))*|[^,]+"
)


@dataclass(frozen=True)
class Spelling:
    """Marks a list or a map, and says how one is read from a string."""

    read: Callable[[str], object]

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._validate, handler(source))

    def _validate(self, value: object) -> object:
        if isinstance(value, set | frozenset):
            return sorted(value, key=str)
        return self.read(value) if isinstance(value, str) else value


def seed_url(text: str) -> str:
    """The absolute URL that a person means by `text`, with any login and fragment.

    Raises `ValueError` for what is not a web address.
    """
    text = text.strip()
    if "\n" in text or _JOINED_URLS.match(text):
        raise ValueError(f"{quoted(text)} is several URLs; separate them with whitespace")
    url = _parse(text) if _SCHEME.match(text) else _parse_without_scheme(text.removeprefix("//"))
    if url is not None and url.protocol not in ("http:", "https:"):
        raise ValueError(f"{quoted(text)} is not an http or https URL")
    if url is None or not _HOSTNAME.fullmatch(url.hostname):
        is_file = _FILE_ENDING.search(text) and not _SCHEME.match(text)
        advice = "; a file of URLs goes in urls_file, and one of options in config" * bool(is_file)
        raise ValueError(f"{quoted(text)} is not a URL such as https://example.com/{advice}")
    return url.href


def without_login(url: str) -> str:
    """A valid URL less any `user:password@`."""
    return re.sub(r"(?<=://)[^/]*@", "", url, count=1) if "@" in url.split("/")[2] else url


def quoted(text: str) -> str:
    """`text` for a message: short, and less whatever may be a password."""
    text = re.sub(r"^(\w+:/+)?.*@", r"\1***@", text, flags=re.DOTALL)
    shown = text if len(text) <= 100 else text[:97] + "..."
    return f"'{shown}'" if shown.isprintable() else repr(shown)


def _parse(text: str) -> can_ada.URL | None:
    try:
        return can_ada.parse(text)
    except (ValueError, TypeError):  # TypeError is for bytes of argv that were not text.
        return None


def _parse_without_scheme(text: str) -> can_ada.URL | None:
    """Stricter than a browser, to which a stray word, number or e-mail address is a host."""
    authority = _AUTHORITY.findall(text)[0]
    url = _parse("https://" + text)
    if url is None or not authority or "@" in authority:
        return None
    name = url.hostname
    if _DOMAIN_ENDING.search(name) and not name.endswith(".localhost"):
        return None if _FILE_ENDING.search(name) else url
    if _is_address(name):
        return _parse("http://" + text) if authority.startswith((name, "[")) else None
    if name.rpartition(".")[2] == "localhost":
        return _parse("http://" + text)
    return url if re.search(r":\d+$", authority) else None


def _is_address(hostname: str) -> bool:
    try:
        ipaddress.ip_address(hostname.strip("[]"))
    except ValueError:
        return False
    return True


def _json(text: str, example: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{error.msg} at character {error.pos + 1}"
        raise ValueError(f"not valid JSON ({where}); write it like {example}") from None


def _list_of(split: Callable[[str], list[str]]) -> Spelling:
    def read(text: str) -> object:
        if _JSON_ARRAY.match(text.strip()):
            return _json(text, '["a", "b"]')
        return [item.strip() for item in split(text) if item.strip()]

    return Spelling(read)


def _map_of(split: Callable[[str], object]) -> Spelling:
    def read(text: str) -> object:
        text = text.strip()
        return _json(text, '{"name": "value"}') if text.startswith("{") else split(text)

    return Spelling(read)


def _pairs(items: list[str], mark: str, form: str) -> dict[str, str]:
    parts = [item.partition(mark) for item in items if item.strip()]
    if not all(found for _, found, _ in parts):
        raise ValueError(f"write {form}, or a JSON object")
    return {name.strip(): value.strip() for name, _, value in parts}


def _split_urls(text: str) -> list[str]:
    if re.search(r"[,;]\s+\S", text):
        raise ValueError("separate URLs with whitespace alone, since a URL may hold commas")
    return text.split()


def _split_header(text: str) -> dict[str, str]:
    return _pairs([text], ":", "'Name: value'")


def _split_cookies(text: str) -> dict[str, str]:
    return _pairs(re.sub(r"(?i)^cookie:", "", text).split(";"), "=", "'a=b; c=d'")


def _split_budgets(text: str) -> object:
    if not text.startswith("/"):
        return text
    return _pairs(re.split(r",\s*(?=/)", text), "=", "a number, '/archive/=100'")


def _unique(items: list[T]) -> list[T]:
    return list(dict.fromkeys(items))


def _not_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number, not true or false")
    return value


def _blank_is_none(value: object) -> object:
    return None if isinstance(value, str) and not value.strip() else value


def _word_is_none(value: object) -> object:
    return None if isinstance(value, str) and value.lower() in ("none", "null") else value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _bytes(value: object) -> object:
    if not isinstance(value, str):
        return value
    size = re.fullmatch(r"([0-9]{1,16}(?:\.[0-9]+)?)\s*([a-z]*)", value.strip().lower())
    if not size or size[2] not in _BYTE_UNITS or ("." in size[1] and _BYTE_UNITS[size[2]] == 1):
        raise ValueError(f"{quoted(value)} is not a size such as 500000, 5MB or 32MiB")
    return round(float(size[1]) * _BYTE_UNITS[size[2]])


def _text(text: str) -> str:
    if _UNSENDABLE.search(text):
        raise ValueError("holds a line break, a control character or bytes that are not text")
    return text


def _regex(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError) as error:
        advice = "; a regex has .* where a glob has *" if text.startswith("*") else ""
        raise ValueError(f"{quoted(text)} is not a valid regex: {error}{advice}") from None
    return text


def _path_pattern(text: str) -> str:
    if text.startswith("re:"):
        _regex(text.removeprefix("re:"))
    elif whole_url := re.match(r"[\w*]+://[^/]*(.*)", text):
        raise ValueError(
            f"{quoted(text)} is a whole URL, but a glob sees only the path: "
            f"write {quoted(whole_url[1] or '/*')}, and choose hosts with domain"
        )
    elif text.startswith("^") or "\\" in text:
        raise ValueError(f"{quoted(text)} is read as a glob; for a regex write re: before it")
    elif "{" in text:
        raise ValueError(f"{quoted(text)} has a brace, but globs have no {{a,b}}: give each one")
    return PathPattern(text).text


def _path(path: Path) -> Path:
    _text(str(path))
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is not a known home folder") from None


def _sendable_map(value: object, valid_name: re.Pattern[str]) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise ValueError("should be a map of names to values")
    checked = {}
    for name, item in value.items():
        # A name that is invalid is often a value in the wrong place, so it isn't shown either.
        if not isinstance(name, str) or not valid_name.fullmatch(name):
            raise ValueError("a name is empty, or holds a space or another character it may not")
        if isinstance(item, bool) or not isinstance(item, str | int):
            raise ValueError(f"the value of {name} should be a string")
        if _UNSENDABLE.search(str(item)):
            raise ValueError(f"the value of {name} holds a line break or a control character")
        checked[name] = str(item).strip()
    return checked


def _headers(value: object) -> dict[str, str]:
    return _sendable_map(value, _HEADER_NAME)


def _cookies(value: object) -> dict[str, str]:
    cookies = _sendable_map(value, _COOKIE_NAME)
    for name, item in cookies.items():
        if ";" in item:
            raise ValueError(f"the value of {name} holds a semicolon, which ends a cookie")
    return cookies


def _proxy(text: str) -> str:
    text = text.strip()
    url = _parse(text if "://" in text else "http://" + text)
    if url is not None and url.protocol not in ("http:", "https:"):
        raise ValueError("only http and https proxies are supported")
    if url is None or url.pathname != "/" or url.search or url.hash:
        raise ValueError(
            "should be like http://host:3128 or http://user:password@host:3128, "
            "with any / ? or # in the password percent-encoded"
        )
    return url.href.removesuffix("/")


def _host(text: str) -> str:
    text = text.strip()
    url = None if re.search(r"[/@?#\\]", text) else _parse("http://" + text)
    if url is None or not _HOSTNAME.fullmatch(url.hostname):
        raise ValueError(f"{quoted(text)} is not a host such as example.com or localhost:8000")
    # The parser drops port 80, which would widen the host.
    port = re.search(r":([0-9]+)$", text)
    return f"{url.hostname}:{int(port[1])}" if port else url.hostname


def _budget(value: Any) -> int | dict[str, int]:
    """Checked apart from the union, which would report a fault once for each of its members."""
    try:
        if not isinstance(value, Mapping):
            return TypeAdapter(Positive).validate_python(value)
        budgets = TypeAdapter(dict[str, Count]).validate_python(value)
    except ValidationError:
        raise ValueError(
            'should be a whole number above 0, or a map such as {"/archive/": 100}'
        ) from None
    for prefix in budgets:
        if not _text(prefix).startswith("/") or "*" in prefix:
            raise ValueError(f"{quoted(prefix)} is not a path prefix such as /archive/")
    return budgets


def _selector(text: str, read: Callable[[str], object] = check_css) -> str:
    try:
        read(_text(text))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{quoted(text)} is not a usable CSS selector: {error}") from None
    return text


def _split_rule(text: str) -> dict[str, object]:
    """`price=.price`, or `tags=["a.tag"]` for all matches."""
    if not text:
        return {}
    name, mark, rule = (part.strip() for part in text.partition("="))
    if not mark or "[" in name:
        raise ValueError("write 'field=selector', or a JSON object")
    return {name: _json(rule, '["a.tag"]') if rule.startswith('["') else rule}


def _extract_rules(value: object) -> dict[str, str | list[str]]:
    if not isinstance(value, Mapping):
        raise ValueError('should be a map of fields to selectors, such as {"price": ".price"}')
    for name, rule in value.items():
        if not isinstance(name, str) or not _text(name).strip():
            raise ValueError("a field has no name")
        only = rule[0] if isinstance(rule, list | tuple) and len(rule) == 1 else rule
        if not isinstance(only, str):
            raise ValueError(f"{name} should be a selector, or a list of one for all its matches")
        try:
            _selector(only, read_selector)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return dict(value)


def _split_selectors(text: str) -> object:
    """At the commas outside brackets, so that each selector is known by whether it matched."""
    if re.fullmatch(r'\[\s*(".*)?\]', text.strip(), re.DOTALL):
        return _json(text, '["main", ".post"]')
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"""\\.|"[^"]*"|'[^']*'|[(\[\]),]""", text):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if mark[0] == "," and not depth:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def _trap_checks(value: object) -> dict[str, int | str | None]:
    if not isinstance(value, Mapping):
        raise ValueError('should be a map such as {"path_depth": 12, "fan_out": null}')
    names = [check.name for check in fields(TrapPolicy)]
    checks: dict[str, int | str | None] = {}
    for name, given in value.items():
        if name not in names:
            raise ValueError(f"there is no check {quoted(str(name))}, only {', '.join(names)}")
        # TOML has no null.
        off = given is False or str(given).lower() in ("none", "null", "off", "false")
        wanted: Any = Literal["suspect", "refuse"] if name == "signs" else Positive | None
        try:
            checks[name] = TypeAdapter(wanted).validate_python(None if off else given)
        except ValidationError:
            form = "suspect or refuse" if name == "signs" else "a whole number above 0, or null"
            raise ValueError(f"{name} should be {form}") from None
    return checks


_NUMBER = BeforeValidator(_not_bool)
_COMMAS = _list_of(lambda text: text.split(","))
_UNIQUE = AfterValidator(_unique)

# A string has no None, so a blank stands for it, and so does `none` where that can't be a value.
OrBlank = Annotated[T | None, BeforeValidator(_blank_is_none)]
OrNone = Annotated[T | None, BeforeValidator(_blank_is_none), BeforeValidator(_word_is_none)]

Count = Annotated[int, Field(ge=0, le=_LARGEST_COUNT), _NUMBER]
Positive = Annotated[int, Field(ge=1, le=_LARGEST_COUNT), _NUMBER]
Concurrency = Annotated[int, Field(ge=1, le=256), _NUMBER]
Workers = Annotated[int, Field(ge=0, le=64), _NUMBER]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False), _NUMBER]
Deadline = Annotated[float, Field(gt=0, allow_inf_nan=False), _NUMBER]
ByteCount = Annotated[Positive, BeforeValidator(_bytes)]

Text = Annotated[str, Field(min_length=1), AfterValidator(_text)]
Regex = Annotated[Text, AfterValidator(_regex)]
Location = Annotated[Path, AfterValidator(_path)]
Proxy = Annotated[str, AfterValidator(_proxy)]
Render = Annotated[Literal["auto", "always", "never"], BeforeValidator(_lower)]
Selector = Annotated[str, AfterValidator(_selector)]

SeedUrls = Annotated[list[Annotated[str, AfterValidator(seed_url)]], _list_of(_split_urls)]
PathPatterns = Annotated[
    list[Annotated[Text, AfterValidator(_path_pattern)]], _list_of(_PATTERN_IN_LIST.findall)
]
Names = Annotated[list[Text], _COMMAS]
Hosts = Annotated[list[Annotated[str, AfterValidator(_host)]], _UNIQUE, _COMMAS]
Formats = Annotated[list[Annotated[Format, BeforeValidator(_lower)]], _UNIQUE, _COMMAS]

HiddenLinks = Annotated[Literal["skip", "follow"], BeforeValidator(_lower)]
TrapChecks = Annotated[
    dict[str, int | str | None],
    BeforeValidator(_trap_checks),
    _map_of(lambda text: _pairs(text.split(","), "=", "'path_depth=12'")),
]
Cache = Annotated[Literal["revalidate", "reuse", "offline", "off"], BeforeValidator(_lower)]
Content = Annotated[Literal["main", "full"], BeforeValidator(_lower)]
Selectors = Annotated[list[Selector], _UNIQUE, Spelling(_split_selectors)]
ExtractRules = Annotated[
    dict[str, str | list[str]], BeforeValidator(_extract_rules), _map_of(_split_rule)
]

Headers = Annotated[dict[str, str], BeforeValidator(_headers), _map_of(_split_header)]
Cookies = Annotated[dict[str, str], BeforeValidator(_cookies), _map_of(_split_cookies)]
PrefixBudget = Annotated[
    OrNone[Annotated[int | dict[str, int], BeforeValidator(_budget)]], _map_of(_split_budgets)
]
