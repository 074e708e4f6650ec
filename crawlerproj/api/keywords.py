"""The options as keywords, for editors. Written by docs/generate_options.py: don't edit it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict


# fmt: off
class Keywords(TypedDict, total=False):
    config: str | PathLike[str] | None
    """A JSON or TOML file of options. Keywords win over it."""

    urls_file: str | PathLike[str] | None
    """A text or CSV file of more seeds. With a `depth` of 0, only these pages are fetched."""

    domain: str | None
    """Regex that a link's host must match, from the scheme or the start of a label to the host's
    end or beyond: `example\\.com` takes www.example.com but not notexample.com. Default: the seeds'
    hosts."""

    delimiter: str | None
    """Regex searched in the URL. Only links that match are fetched and followed. Default:
    everything."""

    target: str | None
    """Regex searched in the URL. Fetched pages that match are collected; the rest are only
    traversed. Default: everything."""

    only: Literal["product", "article"] | None
    """Collect only the pages that are a `product`, or an `article`, with that `data`. The rest are
    only traversed."""

    include: str | Sequence[str]
    """Follow only links whose path matches one of these globs, such as `/docs/*`. `*` crosses `/`,
    and a glob with `?` or `=` also sees the query. `re:REGEX` is searched in both. Default:
    everything."""

    exclude: str | Sequence[str]
    """Skip links that match one of these globs. Written like `include`, and wins over it."""

    linear_regex: bool
    """Match these rules' regexes with RE2, which no pattern can stall. It has no lookaround or
    backreferences, and comes with the extra `server`. Default: false."""

    depth: int | None
    """Most links from a seed, by the shortest path; 0 is seeds only. Redirects add none. Default:
    unbounded."""

    limit: int | None
    """Stop at exactly this many collected pages. Failures, duplicates and traversed pages don't
    count. Default: unbounded."""

    limit_counts: Literal["collected", "processed"]
    """With `processed`, `limit` counts failures, duplicates and traversed pages too. Default:
    `collected`."""

    max_requests: int | None
    """Most URLs to fetch, robots.txt and retries aside. Default: unbounded."""

    max_time: float | None
    """Most seconds to crawl for. Default: unbounded."""

    sitemap: bool
    """Also take URLs, at depth 1, from the sitemaps that robots.txt names, or else from
    `/sitemap.xml`; from one beside a seed; and from a seed that is a sitemap or a feed. They pass
    the same rules as links. Default: false."""

    hidden_links: Literal["skip", "follow"]
    """Whether to `skip` or `follow` links that a person could not see or open. Those in closed
    menus, tabs and `<details>` are always followed. Default: `skip`."""

    views: Literal["skip", "keep"]
    """Whether to `skip` or `keep` pages that show nothing of their own: forms, histories, diffs,
    old revisions, sort orders, filters and print copies. Default: `skip`."""

    nofollow: Literal["last", "obey"]
    """Links marked `nofollow` are fetched `last` and judged like any other, or with `obey` are
    skipped. Default: `last`."""

    ignore_params: str | Sequence[str]
    """Query parameters (names or globs) that don't make a page different, besides `utm_*` and the
    well-known click and session ids."""

    traps: bool
    """Stop following branches of a site that never end. Default: true."""

    prefix_budget: str | int | Mapping[str, int] | None
    """Hard cap on URLs fetched under one origin and first path segment: a number, or a map of path
    prefixes such as `{"/archive/": 100}`. Default: 250,000, or twice `limit` if that is more."""

    trap_policy: str | Mapping[str, int | str | None]
    """Tunes single checks of trap control, or turns them off with null: `candidates`, `fan_out`,
    `path_depth`, `repeated_segments`, `opaque_segments`, `signs`, `patience`, `probe_after`,
    `runaway`, `growth`."""

    concurrency: int
    """Most requests at once to a host, up to 256. A public host starts at 2 and gets more while its
    latency holds. Lowered on 429 and 503. Default: 8."""

    delay: float | None
    """Least seconds between requests to a host. Default: 0.1 for a public host, else 0."""

    jitter: float
    """Most seconds added to `delay` at random. Default: 0."""

    robots: bool
    """Obey robots.txt and its `Crawl-delay`. Default: true."""

    timeout: float
    """Seconds allowed for a whole response. Default: 30."""

    retries: int
    """Further tries after a passing fault. Default: 2."""

    max_outage: float
    """Seconds to wait for a host that gave pages in this run, and now fails or refuses everything.
    Default: 600."""

    max_bytes: str | int
    """Largest page after decompression: bytes, or a size such as `5MB` or `512KiB`. Default: 32
    MiB."""

    user_agent: str
    """The User-Agent header. Default: `crawlerproj/VERSION`."""

    headers: str | Mapping[str, str]
    """Request headers for `credential_hosts`. Their values are never saved or logged."""

    cookies: str | Mapping[str, str]
    """Cookies for `credential_hosts`. Their values are never saved or logged."""

    cookies_file: str | PathLike[str] | None
    """A `cookies.txt`, or Playwright's storage state. Each cookie goes only where its own domain,
    path and `Secure` allow."""

    login: str | Mapping[str, str | Mapping[str, str]]
    """The `url` of a sign-in form, and the `fields` to fill. It is sent before the first page, and
    again when the session runs out. The values are never saved or logged."""

    proxy: str | None
    """An http, https, socks4 or socks5 proxy, such as `http://user:password@host:3128`."""

    credential_hosts: str | Sequence[str]
    """The only hosts that get `headers`, `cookies` and the fields of `login`; never over http if
    the seed is https. Default: the first seed's host and its `www` twin."""

    verify_tls: bool
    """Refuse a host whose certificate is not valid. Default: true."""

    allow_private: bool | None
    """Whether loopback, private and link-local addresses may be contacted. Default: only the seeds'
    own kind."""

    cache: Literal["revalidate", "reuse", "offline", "off"]
    """For pages that an earlier run stored: `revalidate` asks whether they changed, `reuse` fetches
    only what is missing, `offline` fetches nothing and `off` everything. Default: `revalidate`."""

    render: Literal["auto", "always", "never"]
    """When pages are rendered in Chromium: `never`, `always`, or `auto` for those that turn out to
    be an empty script shell. Default: `auto`."""

    wait_for: str | None
    """CSS selector of an element to wait for before a rendered page is read."""

    render_wait: float
    """Seconds to leave a rendered page running once it has settled, on top of `timeout`. Default:
    0."""

    click: str | None
    """CSS selector of an element to click before a rendered page is read."""

    click_repeat: bool
    """Press `click` again and again, until the page stops growing. Default: false."""

    scroll: int
    """Most times that a rendered page is scrolled to its end while it keeps growing; 0 for none.
    Default: 10."""

    block_urls: str | Sequence[str]
    """The browser's requests are aborted if their URL holds one of these strings."""

    stealth: bool
    """Hide the well-known signs of a headless browser. Default: false."""

    out: str | PathLike[str] | None
    """The crawl's folder. An interrupted crawl there is resumed; any other is crawled again.
    Default: `crawls/HOST-HASH`."""

    fresh: bool
    """Forget the crawl that `out` holds. Default: false."""

    allow_shrink: bool
    """Accept a recrawl that finds under half of the pages before. Without it such a run is
    `incomplete`, and the earlier page files stay. Default: false."""

    strict: bool
    """Exit with 3 when the verdict is `incomplete`. Default: false."""

    store: str | None
    """A `postgresql://` URL of a database for the ledger, which several processes can share.
    Default: SQLite in `out`."""

    crawl_id: str | None
    """Every process with the same `store` and `crawl_id` works on one crawl. Default: the default
    folder's name."""

    workers: int | None
    """Further processes that read pages; 0 reads them all in the crawler's own. Default: as many as
    pay, up to 4."""

    formats: str | Sequence[Literal["json", "jsonl", "csv", "markdown", "text", "html", "urls", "parquet", "xlsx", "links", "md", "chunks", "llms"]]  # noqa: E501
    """Files to write: any of `json`, `jsonl`, `csv`, `markdown`, `text`, `html`, `urls`, `parquet`,
    `xlsx`, `links`, `md`, `chunks` and `llms`. Default: `jsonl,markdown`."""

    chunk_size: int
    """Most tokens in a chunk of `chunks`, approximately. Default: 512."""

    content: Literal["main", "full"]
    """`main` leaves out navigation, banners and footers; `full` keeps the whole page. Default:
    `main`."""

    comments: bool
    """Keep the comments and reviews under an article or a product. A thread's or a ticket's
    messages are always kept. Default: false."""

    select: str | Sequence[str]
    """CSS or XPath selectors of the elements that hold the content, in place of `content`. Each
    element's text also lands in `texts`."""

    extract: str | Mapping[str, str | Sequence[str]]
    """Fields to take from each page by CSS or XPath, such as `{"price": ".price", "image":
    "img::attr(src)", "tags": ["a.tag"]}`. A string gives the first match, a list all."""

    rows: str | None
    """Selector of a page's repeated items. `extract` then works inside each, and gives `rows`."""

    data: str | Sequence[Literal["product", "article", "schema"]]
    """Fields to read from each page with no selectors: any of `product`, `article` and `schema`.
    Each is null where the page is no such thing."""

    documents: bool
    """Collect PDF, Word, PowerPoint, Excel, OpenDocument, EPUB, Markdown and plain text files as
    pages. Needs the extra `documents`. Default: false."""

    download: str | Sequence[str]
    """Media types, such as `image/*`, to save under `files/`: linked files in scope, and the images
    of a page's content wherever they are hosted."""

    check_links: bool
    """Ask for the status of each link to another site, and go no further. Default: false."""

    ad_slots: bool
    """Find each page's ad slots, with their size and position. Renders every page. Default:
    false."""

    classify: Literal["off", "local", "llm"]
    """Give each page up to three IAB `categories`: `local` with a small model on this machine, or
    `llm` with the model at `llm_url`. Default: `off`."""

    taxonomy: str | PathLike[str] | None
    """A copy of the IAB Content Taxonomy's TSV file. Default: version 3.1, downloaded once."""

    rewrite: bool
    """Also write `context.rewritten.md`, condensed by the model at `llm_url`. Default: false."""

    llm_url: str | None
    """An OpenAI-compatible API, such as `http://localhost:8080/v1`. Its key, if it needs one, comes
    from `CRAWLERPROJ_LLM_KEY`."""

    llm_model: str | None
    """The name of the model at `llm_url`."""

    llm_concurrency: int
    """Most requests at once to `llm_url`. Default: 4."""

    llm_timeout: float
    """Seconds allowed for one reply of the model. Default: 120."""
