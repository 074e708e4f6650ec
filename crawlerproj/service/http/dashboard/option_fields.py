"""Declares the form fields for a job's options. A hint starts with the name that Why? uses."""

from collections.abc import Mapping

from crawlerproj.options import Options
from crawlerproj.service.http.dashboard.forms import ON, Field
from crawlerproj.service.results.file_ids import FILE_CONTENTS, FILE_TYPES, OFFERED_FORMATS

LOGIN_URL = "login_url"  # With the field `login`, it makes up that option.

_CONTENTS = {FILE_TYPES[kind]: words for kind, words in FILE_CONTENTS.items()}
_FILES = {name: f"`{it.path}` {_CONTENTS[it.path]}" for name, it in OFFERED_FORMATS.items()}
_RENDERING = {"auto": "When a page is an empty shell", "always": "Always", "never": "Never"}
_KINDS = {"": "Anything", "product": "Products", "article": "Articles"}
_CONTENT = {"main": "The main content", "full": "The whole page"}
_CLASSIFIERS = {"off": "None", "local": "By the local model", "llm": "By the language model"}
_DATA = {
    "product": "Products, with price and stock",
    "article": "Articles, with author and date",
    "schema": "All schema.org data",
}


def _switch(name: str, label: str, hint: str = "") -> Field:
    return Field(name, label, "switch", hint, usual=ON * Options.model_fields[name].default)


def _choice(
    name: str, label: str, choices: Mapping[str, str], hint: str = "", *aliases: str
) -> Field:
    usual = Options.model_fields[name].default or ""
    return Field(name, label, "one", hint, choices, aliases, usual=usual)


def _number(name: str, label: str, hint: str = "") -> Field:
    """A field that is blank for the option's default, which its hint gives."""
    default = Options.model_fields[name].default
    blank = "any" if default is None else f"{default:g}"
    return Field(name, label, "number", f"`{name}`{hint and ': '}{hint}. Blank for {blank}.")


LINK_FIELDS = (
    Field("urls", "Start URLs", "lines", "One on each line.", required=True),
    Field(
        "limit",
        "Most pages",
        "number",
        "`limit`: failures count too. Blank for all that this service allows.",
    ),
    Field("depth", "Depth", "number", "Links from the start. Blank for any.", {}, ("maxDepth",)),
    Field("target", "Collect URLs that match", "code", "`target`: a regex. Blank for all."),
    Field("delimiter", "Follow links that match", "code", "`delimiter`: a regex. Blank for all."),
    _choice("only", "Collect pages that are", _KINDS, "`only`: judged by the page itself."),
    Field(
        "include",
        "Include paths",
        "lines",
        "`include`: a glob on each line, such as `/docs/*`.",
        aliases=("includePaths",),
    ),
    Field("exclude", "Exclude paths", "lines", "`exclude`: these win.", aliases=("excludePaths",)),
    Field(
        "domain",
        "Hosts to stay on",
        "code",
        "`domain`: a regex. Blank for those of the start URLs.",
    ),
    _switch("sitemap", "Also take URLs from the sitemaps"),
    _choice(
        "views",
        "Views",
        {"skip": "Leave out", "keep": "Collect"},
        "`views`: forms, histories, sort orders, filters and print copies.",
    ),
    _choice(
        "hidden_links",
        "Hidden links",
        {"skip": "Leave out", "follow": "Follow"},
        "`hidden_links`: those that a person could not see.",
    ),
    _choice("nofollow", "Links marked nofollow", {"last": "Follow last", "obey": "Leave out"}),
    Field(
        "prefix_budget",
        "Most URLs in a section",
        "code",
        "`prefix_budget`: a number, or `/archive/=100, /tags/=20`.",
    ),
    _switch("traps", "Stop following branches that never end", "`traps`: such as a calendar."),
)
PAGE_FIELDS = (
    Field(
        "ignore_params",
        "Query parameters to ignore",
        "lines",
        "`ignore_params`: a name on each line.",
    ),
    Field("data", "Read without selectors", "many", choices=_DATA, usual=""),
    Field(
        "extract",
        "Fields to extract",
        "lines",
        '`price=.price` on each line, or `tags=["a.tag"]` for every match.',
        aliases=("extractRules",),
    ),
    Field(
        "rows",
        "Repeated items",
        "code",
        "`rows`: a selector, such as `.card`. Each match gives a row of those fields.",
    ),
    _choice("content", "Keep", _CONTENT),
    Field("select", "Content selectors", "lines", "`select`: CSS or XPath, one on each line."),
    _switch("documents", "Collect documents too", "PDF, Word, Excel, PowerPoint, EPUB and text."),
    _switch("comments", "Keep comments and reviews"),
    _choice("classify", "IAB categories", _CLASSIFIERS),
    _switch("ad_slots", "Find ad slots, which renders every page"),
    _switch(
        "check_links",
        "Check links to other sites too",
        "The job's report lists broken links, with the pages that have them.",
    ),
    Field("formats", "Files to write", "many", choices=_FILES),
    _number("chunk_size", "Tokens in a passage"),
    Field(LOGIN_URL, "Address of the sign-in form", "code", "It is sent before the first page."),
    Field(
        "login",
        "What to fill in",
        "secrets",
        "`name=value` on each line, by the names of the form's fields. Values are never shown."
        ' Put `"` around one that starts or ends with a space.',
    ),
    Field("headers", "Headers", "secrets", "`Name: value` on each line. Values are never shown."),
    Field("cookies", "Cookies", "secrets", "`name=value` on each line. Values are never shown."),
    Field(
        "credential_hosts",
        "Hosts that get these",
        "lines",
        "One on each line. Blank for that of the first URL.",
    ),
    _choice("render", "Render in a browser", _RENDERING, "", "jsRendering"),
    Field(
        "wait_for",
        "Wait for an element",
        "code",
        "A CSS selector, for pages that are rendered.",
        aliases=("waitFor",),
    ),
    _number("scroll", "Most scrolls", "while the page grows"),
    Field("click", "Click an element", "code", "A CSS selector, such as that of “Load more”."),
    _switch("click_repeat", "Click it until the page stops growing"),
    Field("delay", "Seconds between requests", "number"),
    _number("timeout", "Seconds for a response"),
    _number("max_requests", "Most requests"),
    _number("max_time", "Most seconds"),
    Field("max_bytes", "Largest page", "code", "`max_bytes`: such as `5MB`. Blank for 32 MiB."),
    _switch("robots", "Obey robots.txt"),
    _switch("verify_tls", "Refuse invalid certificates"),
)
OPTION_FIELDS = (*LINK_FIELDS, *PAGE_FIELDS)
