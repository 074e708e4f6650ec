"""Every option of a crawl, declared once.

Spider arguments, flags, Python keywords, the JSON schema and docs/options.md all come from here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from crawlerproj import __version__
from crawlerproj import option_types as kind
from crawlerproj.formats import FORMATS
from crawlerproj.option_types import Format
from crawlerproj.option_types.login import without_values
from crawlerproj.option_types.network import without_login, without_password, without_query
from crawlerproj.rules.traps.policy import TrapPolicy

__all__ = ["DECLARATIONS", "Declaration", "Format", "Group", "Options"]

Group = Literal["Scope", "Fetching", "Results"]
# `scope` chooses URLs, and so names the default folder. Neither may change on a resume.
Mark = Literal["scope", "fixed"]

_FORMATS = [f"`{name}`" for name in FORMATS]


@dataclass(frozen=True)
class Declaration:
    """What is known about an option beyond its type and default."""

    group: Group
    description: str
    aliases: tuple[str, ...] = ()
    short: str | None = None
    metavar: str | None = None
    # The default in words, where its value would not say enough.
    unset: str | None = None
    mark: Mark | None = None
    # Takes the secrets out of a value that is set.
    redact: Callable[[Any], object] | None = None


def option(default: object, group: Group, description: str, **details: Any) -> Any:
    """A field of `Options`. `details` are those of `Declaration`."""
    declaration = Declaration(group, description, **details)
    field: Any = Field(
        default,
        description=description,
        repr=declaration.redact is None,
        json_schema_extra={"group": group, "aliases": [*declaration.aliases]},
    )
    field.metadata.append(declaration)
    return field


def _names_only(secrets: dict[str, str]) -> dict[str, str]:
    return dict.fromkeys(secrets, "***")


def _without_logins(urls: list[str]) -> list[str]:
    return [without_login(url) for url in urls]


class Options(BaseModel):
    """The options of a crawl."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    urls: kind.SeedUrls = option(
        [],
        "Scope",
        "Seeds: where the crawl starts. They bypass `domain`, `delimiter`, `include` and "
        "`exclude`. A missing scheme means https, or http for localhost and IP addresses.",
        aliases=("url", "start_urls"),
        metavar="URL",
        redact=_without_logins,
    )
    urls_file: kind.OrBlank[kind.Location] = option(
        None,
        "Scope",
        "A text or CSV file of more seeds. With a `depth` of 0, only these pages are fetched.",
        metavar="FILE",
    )
    domain: kind.OrBlank[kind.Regex] = option(
        None,
        "Scope",
        "Regex that a link's host must match, from the scheme or the start of a label to the "
        r"host's end or beyond: `example\.com` takes www.example.com but not notexample.com.",
        metavar="REGEX",
        unset="the seeds' hosts",
        mark="scope",
    )
    delimiter: kind.OrBlank[kind.Regex] = option(
        None,
        "Scope",
        "Regex searched in the URL. Only links that match are fetched and followed.",
        metavar="REGEX",
        unset="everything",
        mark="scope",
    )
    target: kind.OrBlank[kind.Regex] = option(
        None,
        "Scope",
        "Regex searched in the URL. Fetched pages that match are collected; the rest are only "
        "traversed.",
        metavar="REGEX",
        unset="everything",
        mark="scope",
    )
    only: kind.OrBlank[kind.PageKind] = option(
        None,
        "Scope",
        "Collect only the pages that are a `product`, or an `article`, with that `data`. The rest "
        "are only traversed.",
        metavar="product|article",
        mark="scope",
    )
    include: kind.PathPatterns = option(
        [],
        "Scope",
        "Follow only links whose path matches one of these globs, such as `/docs/*`. `*` crosses "
        "`/`, and a glob with `?` or `=` also sees the query. `re:REGEX` is searched in both.",
        metavar="GLOB",
        unset="everything",
        mark="scope",
    )
    exclude: kind.PathPatterns = option(
        [],
        "Scope",
        "Skip links that match one of these globs. Written like `include`, and wins over it.",
        metavar="GLOB",
        mark="scope",
    )
    linear_regex: bool = option(
        False,
        "Scope",
        "Match these rules' regexes with RE2, which no pattern can stall. It has no lookaround or "
        "backreferences, and comes with the extra `server`.",
    )
    depth: kind.OrNone[kind.Count] = option(
        None,
        "Scope",
        "Most links from a seed, by the shortest path; 0 is seeds only. Redirects add none.",
        aliases=("max_depth",),
        metavar="N",
        unset="unbounded",
        mark="scope",
    )
    limit: kind.OrNone[kind.Positive] = option(
        None,
        "Scope",
        "Stop at exactly this many collected pages. Failures, duplicates and traversed pages "
        "don't count.",
        aliases=("max_pages",),
        short="-l",
        metavar="N",
        unset="unbounded",
    )
    limit_counts: kind.LimitCounts = option(
        "collected",
        "Scope",
        "With `processed`, `limit` counts failures, duplicates and traversed pages too.",
        metavar="collected|processed",
        mark="fixed",
    )
    max_requests: kind.OrNone[kind.Positive] = option(
        None,
        "Scope",
        "Most URLs to fetch, robots.txt and retries aside.",
        metavar="N",
        unset="unbounded",
    )
    max_time: kind.OrNone[kind.Deadline] = option(
        None, "Scope", "Most seconds to crawl for.", metavar="SECONDS", unset="unbounded"
    )
    sitemap: bool = option(
        False,
        "Scope",
        "Also take URLs, at depth 1, from the sitemaps that robots.txt names, or else from "
        "`/sitemap.xml`; from one beside a seed; and from a seed that is a sitemap or a feed. "
        "They pass the same rules as links.",
        mark="scope",
    )
    hidden_links: kind.HiddenLinks = option(
        "skip",
        "Scope",
        "Whether to `skip` or `follow` links that a person could not see or open. Those in "
        "closed menus, tabs and `<details>` are always followed.",
        metavar="skip|follow",
        mark="scope",
    )
    views: kind.Views = option(
        "skip",
        "Scope",
        "Whether to `skip` or `keep` pages that show nothing of their own: forms, histories, "
        "diffs, old revisions, sort orders, filters and print copies.",
        metavar="skip|keep",
        mark="scope",
    )
    nofollow: kind.Nofollow = option(
        "last",
        "Scope",
        "Links marked `nofollow` are fetched `last` and judged like any other, or with `obey` "
        "are skipped.",
        metavar="last|obey",
        mark="scope",
    )
    ignore_params: kind.Names = option(
        [],
        "Scope",
        "Query parameters (names or globs) that don't make a page different, besides `utm_*` "
        "and the well-known click and session ids.",
        metavar="NAME",
        mark="scope",
    )
    traps: bool = option(
        True, "Scope", "Stop following branches of a site that never end.", mark="fixed"
    )
    prefix_budget: kind.PrefixBudget = option(
        None,
        "Scope",
        "Hard cap on URLs fetched under one origin and first path segment: a number, or a map "
        'of path prefixes such as `{"/archive/": 100}`.',
        metavar="N|PREFIX=N",
        unset="250,000, or twice `limit` if that is more",
        mark="fixed",
    )
    trap_policy: kind.TrapChecks = option(
        {},
        "Scope",
        "Tunes single checks of trap control, or turns them off with null: "
        + ", ".join(f"`{check.name}`" for check in fields(TrapPolicy))
        + ".",
        metavar="CHECK=VALUE",
        mark="fixed",
    )

    concurrency: kind.Concurrency = option(
        8,
        "Fetching",
        "Most requests at once to a host, up to 256. A public host starts at 2 and gets more "
        "while its latency holds. Lowered on 429 and 503.",
        metavar="N",
    )
    delay: kind.OrNone[kind.Seconds] = option(
        None,
        "Fetching",
        "Least seconds between requests to a host.",
        metavar="SECONDS",
        unset="0.1 for a public host, else 0",
    )
    jitter: kind.Seconds = option(
        0.0, "Fetching", "Most seconds added to `delay` at random.", metavar="SECONDS"
    )
    robots: bool = option(True, "Fetching", "Obey robots.txt and its `Crawl-delay`.", mark="fixed")
    timeout: kind.Deadline = option(
        30.0, "Fetching", "Seconds allowed for a whole response.", metavar="SECONDS"
    )
    retries: kind.Count = option(2, "Fetching", "Further tries after a passing fault.", metavar="N")
    max_outage: kind.Seconds = option(
        600.0,
        "Fetching",
        "Seconds to wait for a host that gave pages in this run, and now fails or refuses "
        "everything.",
        metavar="SECONDS",
    )
    max_bytes: kind.ByteCount = option(
        32 * 2**20,
        "Fetching",
        "Largest page after decompression: bytes, or a size such as `5MB` or `512KiB`.",
        metavar="SIZE",
        unset="32 MiB",
    )
    user_agent: kind.Text = option(
        f"crawlerproj/{__version__}",
        "Fetching",
        "The User-Agent header.",
        metavar="TEXT",
        unset="`crawlerproj/VERSION`",
    )
    headers: kind.Headers = option(
        {},
        "Fetching",
        "Request headers for `credential_hosts`. Their values are never saved or logged.",
        short="-H",
        metavar="'NAME: VALUE'",
        redact=_names_only,
    )
    cookies: kind.Cookies = option(
        {},
        "Fetching",
        "Cookies for `credential_hosts`. Their values are never saved or logged.",
        metavar="NAME=VALUE",
        redact=_names_only,
    )
    cookies_file: kind.OrBlank[kind.Location] = option(
        None,
        "Fetching",
        "A `cookies.txt`, or Playwright's storage state. Each cookie goes only where its own "
        "domain, path and `Secure` allow.",
        metavar="FILE",
    )
    login: kind.Login = option(
        {},
        "Fetching",
        "The `url` of a sign-in form, and the `fields` to fill. It is sent before the first page, "
        "and again when the session runs out. The values are never saved or logged.",
        metavar="JSON",
        redact=without_values,
    )
    proxy: kind.OrBlank[kind.Proxy] = option(
        None,
        "Fetching",
        "An http, https, socks4 or socks5 proxy, such as `http://user:password@host:3128`.",
        metavar="URL",
        redact=without_login,
    )
    credential_hosts: kind.Hosts = option(
        [],
        "Fetching",
        "The only hosts that get `headers`, `cookies` and the fields of `login`; never over http "
        "if the seed is https.",
        metavar="HOST",
        unset="the first seed's host and its `www` twin",
    )
    verify_tls: bool = option(True, "Fetching", "Refuse a host whose certificate is not valid.")
    allow_private: kind.OrNone[bool] = option(
        None,
        "Fetching",
        "Whether loopback, private and link-local addresses may be contacted.",
        unset="only the seeds' own kind",
    )
    cache: kind.Cache = option(
        "revalidate",
        "Fetching",
        "For pages that an earlier run stored: `revalidate` asks whether they changed, `reuse` "
        "fetches only what is missing, `offline` fetches nothing and `off` everything.",
        metavar="MODE",
    )
    render: kind.Render = option(
        "auto",
        "Fetching",
        "When pages are rendered in Chromium: `never`, `always`, or `auto` for those that turn "
        "out to be an empty script shell.",
        metavar="WHEN",
        mark="fixed",
    )
    wait_for: kind.OrBlank[kind.CssSelector] = option(
        None,
        "Fetching",
        "CSS selector of an element to wait for before a rendered page is read.",
        metavar="CSS",
    )
    render_wait: kind.Seconds = option(
        0.0,
        "Fetching",
        "Seconds to leave a rendered page running once it has settled, on top of `timeout`.",
        metavar="SECONDS",
    )
    click: kind.OrBlank[kind.CssSelector] = option(
        None,
        "Fetching",
        "CSS selector of an element to click before a rendered page is read.",
        metavar="CSS",
    )
    click_repeat: bool = option(
        False, "Fetching", "Press `click` again and again, until the page stops growing."
    )
    scroll: kind.Count = option(
        10,
        "Fetching",
        "Most times that a rendered page is scrolled to its end while it keeps growing; 0 for "
        "none.",
        metavar="N",
    )
    block_urls: kind.Names = option(
        [],
        "Fetching",
        "The browser's requests are aborted if their URL holds one of these strings.",
        metavar="TEXT",
    )
    stealth: bool = option(False, "Fetching", "Hide the well-known signs of a headless browser.")

    out: kind.OrBlank[kind.Location] = option(
        None,
        "Results",
        "The crawl's folder. An interrupted crawl there is resumed; any other is crawled again.",
        short="-o",
        metavar="DIR",
        unset="`crawls/HOST-HASH`",
    )
    fresh: bool = option(False, "Results", "Forget the crawl that `out` holds.")
    allow_shrink: bool = option(
        False,
        "Results",
        "Accept a recrawl that finds under half of the pages before. Without it such a run is "
        "`incomplete`, and the earlier page files stay.",
    )
    strict: bool = option(False, "Results", "Exit with 3 when the verdict is `incomplete`.")
    store: kind.OrBlank[kind.Store] = option(
        None,
        "Results",
        "A `postgresql://` URL of a database for the ledger, which several processes can share.",
        metavar="URL",
        unset="SQLite in `out`",
        redact=without_password,
    )
    crawl_id: kind.OrBlank[kind.CrawlId] = option(
        None,
        "Results",
        "Every process with the same `store` and `crawl_id` works on one crawl.",
        metavar="NAME",
        unset="the default folder's name",
    )
    workers: kind.OrNone[kind.Workers] = option(
        None,
        "Results",
        "Further processes that read pages; 0 reads them all in the crawler's own.",
        metavar="N",
        unset="as many as pay, up to 4",
    )
    formats: kind.Formats = option(
        ["jsonl", "markdown"],
        "Results",
        f"Files to write: any of {', '.join(_FORMATS[:-1])} and {_FORMATS[-1]}.",
        metavar="FORMAT",
    )
    chunk_size: kind.ChunkSize = option(
        512, "Results", "Most tokens in a chunk of `chunks`, approximately.", metavar="TOKENS"
    )
    content: kind.Content = option(
        "main",
        "Results",
        "`main` leaves out navigation, banners and footers; `full` keeps the whole page.",
        metavar="main|full",
        mark="fixed",
    )
    comments: bool = option(
        False,
        "Results",
        "Keep the comments and reviews under an article or a product. A thread's or a ticket's "
        "messages are always kept.",
        mark="fixed",
    )
    select: kind.Selectors = option(
        [],
        "Results",
        "CSS or XPath selectors of the elements that hold the content, in place of `content`. "
        "Each element's text also lands in `texts`.",
        metavar="SELECTOR",
        mark="fixed",
    )
    extract: kind.ExtractRules = option(
        {},
        "Results",
        'Fields to take from each page by CSS or XPath, such as `{"price": ".price", "image": '
        '"img::attr(src)", "tags": ["a.tag"]}`. A string gives the first match, a list all.',
        metavar="FIELD=SELECTOR",
        mark="fixed",
    )
    rows: kind.OrBlank[kind.Selector] = option(
        None,
        "Results",
        "Selector of a page's repeated items. `extract` then works inside each, and gives `rows`.",
        metavar="SELECTOR",
        mark="fixed",
    )
    data: kind.DataKinds = option(
        [],
        "Results",
        "Fields to read from each page with no selectors: any of `product`, `article` and "
        "`schema`. Each is null where the page is no such thing.",
        metavar="KIND",
        mark="fixed",
    )
    documents: bool = option(
        False,
        "Results",
        "Collect PDF, Word, PowerPoint, Excel, OpenDocument, EPUB, Markdown and plain text files "
        "as pages. Needs the extra `documents`.",
        mark="fixed",
    )
    download: kind.MediaTypes = option(
        [],
        "Results",
        "Media types, such as `image/*`, to save under `files/`: linked files in scope, and the "
        "images of a page's content wherever they are hosted.",
        metavar="GLOB",
        mark="fixed",
    )
    check_links: bool = option(
        False, "Results", "Ask for the status of each link to another site, and go no further."
    )
    ad_slots: bool = option(
        False,
        "Results",
        "Find each page's ad slots, with their size and position. Renders every page.",
        mark="fixed",
    )
    classify: kind.Classify = option(
        "off",
        "Results",
        "Give each page up to three IAB `categories`: `local` with a small model on this machine, "
        "or `llm` with the model at `llm_url`.",
        metavar="local|llm",
        mark="fixed",
    )
    taxonomy: kind.OrBlank[kind.Location] = option(
        None,
        "Results",
        "A copy of the IAB Content Taxonomy's TSV file.",
        metavar="FILE",
        unset="version 3.1, downloaded once",
    )
    rewrite: bool = option(
        False, "Results", "Also write `context.rewritten.md`, condensed by the model at `llm_url`."
    )
    llm_url: kind.OrBlank[kind.Endpoint] = option(
        None,
        "Results",
        "An OpenAI-compatible API, such as `http://localhost:8080/v1`. Its key, if it needs one, "
        "comes from `CRAWLERPROJ_LLM_KEY`.",
        metavar="URL",
        redact=without_query,
    )
    llm_model: kind.OrBlank[kind.Text] = option(
        None, "Results", "The name of the model at `llm_url`.", metavar="NAME"
    )
    llm_concurrency: kind.Concurrency = option(
        4, "Results", "Most requests at once to `llm_url`.", metavar="N"
    )
    llm_timeout: kind.Deadline = option(
        120.0, "Results", "Seconds allowed for one reply of the model.", metavar="SECONDS"
    )

    def public(self) -> dict[str, Any]:
        """Every option as JSON, less its secrets. `model_validate` accepts the result."""
        values = self.model_dump(mode="json")
        for name, declaration in DECLARATIONS.items():
            if declaration.redact and values[name]:
                values[name] = declaration.redact(values[name])
        return values

    @property
    def renders_all(self) -> bool:
        return self.render == "always" or (self.ad_slots and self.render == "auto")

    @property
    def has_session(self) -> bool:
        """Whether the crawl is signed in, by any means."""
        by_header = any(name.lower() in ("cookie", "authorization") for name in self.headers)
        return by_header or bool(self.login or self.cookies or self.cookies_file)

    @property
    def data_kinds(self) -> list[str]:
        """`data`, with the kind that `only` implies."""
        return sorted({*self.data, self.only} if self.only else self.data)

    @property
    def needs_llm(self) -> bool:
        return self.rewrite or self.classify == "llm"

    def trap_rules(self) -> TrapPolicy:
        checks: dict[str, Any] = self.trap_policy
        return TrapPolicy(**checks)

    def scope(self) -> dict[str, Any]:
        """The rules that choose URLs, as JSON."""
        return self._marked("scope")

    def fixed(self) -> dict[str, Any]:
        """The options that may not change when a crawl is resumed, as JSON."""
        return self._marked("scope", "fixed")

    def _marked(self, *marks: Mark) -> dict[str, Any]:
        # Defaults are left out so that a new option changes nothing for existing folders.
        names = {name for name, declaration in DECLARATIONS.items() if declaration.mark in marks}
        return self.model_dump(mode="json", include=names, exclude_defaults=True)

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        yield "urls", _without_logins(self.urls)
        yield from super().__repr_args__()


DECLARATIONS: dict[str, Declaration] = {
    name: next(item for item in field.metadata if isinstance(item, Declaration))
    for name, field in Options.model_fields.items()
}
