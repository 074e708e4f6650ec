"""Declares the form fields for a job's options."""

from crawlerproj.service.http.dashboard.forms import Field
from crawlerproj.service.results.file_ids import OFFERED_FORMATS

_FILES = {name: form.path for name, form in OFFERED_FORMATS.items()}
_RENDERING = {"auto": "When a page is an empty shell", "always": "Always", "never": "Never"}
_KINDS = {"": "Anything", "product": "Products", "article": "Articles"}
_CONTENT = {"main": "The main content", "full": "The whole page"}
_CLASSIFIERS = {"off": "None", "local": "By the local model", "llm": "By the language model"}

LINK_FIELDS = (
    Field("urls", "Start URLs", "lines", "One on each line.", required=True),
    Field("limit", "Most pages", "number", "Failures count too."),
    Field("depth", "Depth", "number", "Links from the start. Blank for any.", {}, ("maxDepth",)),
    Field("target", "Collect URLs that match", "code", "`target`: a regex. Blank for all."),
    Field("delimiter", "Follow links that match", "code", "`delimiter`: a regex. Blank for all."),
    Field("only", "Collect pages that are", "one", "`only`: judged by the page itself.", _KINDS),
    Field(
        "include",
        "Include paths",
        "lines",
        "A glob on each line, such as `/docs/*`.",
        aliases=("includePaths",),
    ),
    Field("exclude", "Exclude paths", "lines", "These win.", aliases=("excludePaths",)),
    Field("sitemap", "Also take URLs from the sitemaps", "switch"),
)
PAGE_FIELDS = (
    Field("render", "Render in a browser", "one", "", _RENDERING, ("jsRendering",)),
    Field("delay", "Seconds between requests", "number"),
    Field(
        "wait_for",
        "Wait for an element",
        "code",
        "A CSS selector, for pages that are rendered.",
        aliases=("waitFor",),
    ),
    Field("robots", "Obey robots.txt", "switch"),
    Field("headers", "Headers", "secrets", "`Name: value` on each line. Values are never shown."),
    Field("cookies", "Cookies", "secrets", "`name=value` on each line. Values are never shown."),
    Field("content", "Keep", "one", choices=_CONTENT),
    Field("classify", "IAB categories", "one", choices=_CLASSIFIERS),
    Field("select", "Content selectors", "lines", "A CSS or XPath selector on each line."),
    Field(
        "extract",
        "Fields to extract",
        "lines",
        '`price=.price` on each line, or `tags=["a.tag"]` for every match.',
        aliases=("extractRules",),
    ),
    Field("ad_slots", "Find ad slots, which renders every page", "switch"),
    Field("formats", "Files to write", "many", choices=_FILES),
)
OPTION_FIELDS = (*LINK_FIELDS, *PAGE_FIELDS)
