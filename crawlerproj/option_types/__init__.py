"""The kinds of value that options take, each read from its real type or from a string."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from crawlerproj.formats import FORMATS
from crawlerproj.option_types import login, network, patterns, strings, traps
from crawlerproj.option_types.strings import Count as Count
from crawlerproj.option_types.strings import Positive as Positive
from crawlerproj.option_types.strings import Spelling, T

if TYPE_CHECKING:  # A type checker can't evaluate a computed `Literal`.
    Format = str
else:
    Format = Literal[*FORMATS]

_COMMAS = strings.list_of(lambda text: text.split(","))
_UNIQUE = AfterValidator(strings.unique)

# A string has no None, so a blank stands for it, and so does `none` where that can't be a value.
OrBlank = Annotated[T | None, BeforeValidator(strings.blank_is_none)]
OrNone = Annotated[
    T | None, BeforeValidator(strings.blank_is_none), BeforeValidator(strings.word_is_none)
]
Concurrency = Annotated[int, Field(ge=1, le=256), strings.NUMBER]
ChunkSize = Annotated[int, Field(ge=16, le=100_000), strings.NUMBER]
Workers = Annotated[int, Field(ge=0, le=64), strings.NUMBER]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False), strings.NUMBER]
Deadline = Annotated[float, Field(gt=0, allow_inf_nan=False), strings.NUMBER]
ByteCount = Annotated[Positive, BeforeValidator(strings.byte_count)]

Text = Annotated[str, Field(min_length=1), AfterValidator(strings.sendable_text)]
Regex = Annotated[Text, AfterValidator(patterns.valid_regex)]
Location = Annotated[Path, AfterValidator(strings.expanded_path)]
Proxy = Annotated[str, AfterValidator(network.valid_proxy)]
Store = Annotated[str, AfterValidator(network.valid_store)]
CrawlId = Annotated[str, AfterValidator(network.valid_crawl_id)]
Render = Annotated[Literal["auto", "always", "never"], BeforeValidator(strings.lowered)]
CssSelector = Annotated[str, AfterValidator(patterns.valid_selector)]
Selector = Annotated[str, AfterValidator(patterns.element_selector)]

SeedUrls = Annotated[
    list[Annotated[str, AfterValidator(network.seed_url)]], strings.list_of(network.split_urls)
]
PathPatterns = Annotated[
    list[Annotated[Text, AfterValidator(patterns.path_pattern)]],
    strings.list_of(patterns.PATTERN_IN_LIST.findall),
]
Names = Annotated[list[Text], _COMMAS]
MediaTypes = Annotated[
    list[Annotated[Text, AfterValidator(patterns.media_type_glob)]], _UNIQUE, _COMMAS
]
Hosts = Annotated[list[Annotated[str, AfterValidator(network.valid_host)]], _UNIQUE, _COMMAS]
Formats = Annotated[list[Annotated[Format, BeforeValidator(strings.lowered)]], _UNIQUE, _COMMAS]

LimitCounts = Annotated[Literal["collected", "processed"], BeforeValidator(strings.lowered)]
HiddenLinks = Annotated[Literal["skip", "follow"], BeforeValidator(strings.lowered)]
Views = Annotated[Literal["skip", "keep"], BeforeValidator(strings.lowered)]
Nofollow = Annotated[Literal["last", "obey"], BeforeValidator(strings.lowered)]
TrapChecks = Annotated[
    dict[str, int | str | None],
    BeforeValidator(traps.trap_checks),
    strings.map_of(lambda text: strings.split_pairs(text.split(","), "=", "'path_depth=12'")),
]
Cache = Annotated[
    Literal["revalidate", "reuse", "offline", "off"], BeforeValidator(strings.lowered)
]
Classify = Annotated[Literal["off", "local", "llm"], BeforeValidator(strings.lowered)]
Endpoint = Annotated[str, AfterValidator(network.valid_endpoint)]
Content = Annotated[Literal["main", "full"], BeforeValidator(strings.lowered)]
PageKind = Annotated[Literal["product", "article"], BeforeValidator(strings.lowered)]
DataKinds = Annotated[
    list[Annotated[Literal["product", "article", "schema"], BeforeValidator(strings.lowered)]],
    _UNIQUE,
    _COMMAS,
]
Selectors = Annotated[list[Selector], _UNIQUE, Spelling(patterns.split_selectors)]
ExtractRules = Annotated[
    dict[str, str | list[str]],
    BeforeValidator(patterns.extract_rules),
    strings.map_of(patterns.split_rule),
]

Headers = Annotated[
    dict[str, str], BeforeValidator(network.valid_headers), strings.map_of(network.split_header)
]
Cookies = Annotated[
    dict[str, str], BeforeValidator(network.valid_cookies), strings.map_of(network.split_cookies)
]
Login = Annotated[
    login.LoginMap, BeforeValidator(login.valid_login), strings.map_of(login.refuse_text)
]
PrefixBudget = Annotated[
    OrNone[Annotated[int | dict[str, int], BeforeValidator(traps.valid_budget)]],
    strings.map_of(traps.split_budgets),
]
