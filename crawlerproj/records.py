"""The vocabulary of a crawl: what is fetched, what is found, and what becomes of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

# A plain dict, so that anyone's pipeline can add to it. docs/output.md lists its fields.
Page = dict[str, Any]

MAX_HOPS = 20  # Of one chain of redirects.
# A URL's place within its depth is its link's rank times this, plus the order of discovery.
PLACES_A_RANK = 1 << 44
FIRST_RANK = -1


class Outcome(StrEnum):
    COLLECTED = "collected"
    TRAVERSED = "traversed"  # Fetched for its links; it doesn't match `target`.
    REDIRECTED = "redirected"
    QUEUED = "queued"
    DUPLICATE = "duplicate"
    SKIPPED = "skipped"
    FAILED = "failed"


class Reason(StrEnum):
    meaning: str

    def __new__(cls, value: str, meaning: str = "") -> "Reason":
        reason = str.__new__(cls, value)
        reason._value_, reason.meaning = value, meaning
        return reason

    SAME_CONTENT = "same_content", "the same title, main content and images as a collected page"
    CANONICAL = "canonical", "a copy of the page that it names as canonical"

    DOMAIN = "domain", "on another site"
    DELIMITER = "delimiter", "not matched by `delimiter`"
    INCLUDE = "include", "not matched by `include`"
    EXCLUDE = "exclude", "matched by `exclude`"
    DEPTH = "depth", "further from a seed than `depth`"
    LIMIT = "limit", "still queued when `limit` was reached"
    BUDGET = "budget", "still queued when `max_requests` or `max_time` ran out"
    ROBOTS = "robots", "not allowed by robots.txt"
    HIDDEN = "hidden", "linked only where a person could not see it"
    NOFOLLOW = "nofollow", "linked only as `nofollow`"
    VIEW = "view", "shows nothing of its own"
    ACTION = "action", "a link that would change something"
    NOT_HTML = "not_html", "not an HTML page"
    NO_TEXT = "no_text", "a document with no text, such as a scan"
    PRIVATE_ADDRESS = "private_address", "at a private address, which `allow_private` opens"
    PREFIX_BUDGET = "prefix_budget", "past `prefix_budget`"
    SUSPECTED_TRAP = "suspected_trap", "in a branch that stopped giving anything new"
    DROPPED = "dropped", "dropped by a pipeline or a middleware"

    HTTP_ERROR = "http_error", "answered with an error status"
    TIMEOUT = "timeout", "not answered in full within `timeout`"
    CONNECTION = "connection", "unreachable, or broken off"
    TLS = "tls", "no secure connection could be made"
    TOO_LARGE = "too_large", "larger than `max_bytes`"
    REDIRECT_LOOP = "redirect_loop", "redirected without end"
    BLOCKED = "blocked", "a bot challenge or block page"
    LOGIN_REQUIRED = "login_required", "asks its visitor to sign in"
    SOFT_404 = "soft_404", 'a "not found" page that was sent as a success'
    NEEDS_BROWSER = "needs_browser", "an empty shell that a script fills"
    RENDER_ERROR = "render_error", "could not be rendered"
    PARSE_ERROR = "parse_error", "could not be processed"


# These judge one link, not its page: another link to the same page may yet be followed.
LINK_REASONS = frozenset(
    {Reason.DOMAIN, Reason.DELIMITER, Reason.INCLUDE, Reason.EXCLUDE, Reason.DEPTH}
    | {Reason.HIDDEN, Reason.NOFOLLOW}
)
TRAP_REASONS = frozenset({Reason.PREFIX_BUDGET, Reason.SUSPECTED_TRAP})
LIMITING_REASONS = frozenset({Reason.LIMIT, Reason.BUDGET}) | TRAP_REASONS


class Verdict(StrEnum):
    COMPLETE = "complete"
    LIMITED = "limited"
    INCOMPLETE = "incomplete"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class ViewKind(StrEnum):
    """What a view shows. The ledger tells these apart by their first four letters."""

    FORM = "form"
    HISTORY = "history"
    DIFF = "diff"
    REVISION = "old revision"
    SORT = "sort order"
    FILTER = "filter"
    SEARCH = "search"
    PRINT = "print copy"
    EXPORT = "export"
    PERMALINK = "permalink"
    COPY = "copy"
    EMPTY = "empty page"
    UNINDEXED = "unindexed page"


class Hold(IntEnum):
    """What keeps a queued URL from being leased."""

    NONE = 0
    LEASED = 1
    PARKED = 2  # A suspect, until its branch proves itself.
    WAITING = 3  # Until the rest of the site is done.


class Fate(NamedTuple):
    outcome: Outcome
    reason: Reason | None = None
    detail: str = ""
    status: int | None = None

    @property
    def is_processed(self) -> bool:
        """Whether the URL was tried, and that ended in anything but a redirect."""
        if self.outcome is Outcome.SKIPPED:
            return self.status is not None
        return self.outcome not in (Outcome.QUEUED, Outcome.REDIRECTED)


def skipped(reason: Reason, detail: str = "", status: int | None = None) -> Fate:
    return Fate(Outcome.SKIPPED, reason, detail, status)


def failed(reason: Reason, detail: str = "", status: int | None = None) -> Fate:
    return Fate(Outcome.FAILED, reason, detail, status)


def skipped_view(kind: ViewKind, evidence: str, status: int | None = None) -> Fate:
    return skipped(Reason.VIEW, f"{kind}: {evidence}", status)


NO_WEB_TARGET = skipped(Reason.NOT_HTML, "redirects to no web address")


def timestamp() -> str:
    """The current time, as records and reports write it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def printable(text: str) -> str:
    """Text that may come from a server, as one short line that is safe on a terminal."""
    return "".join(filter(str.isprintable, " ".join(text[:300].split())))


def describe(error: BaseException) -> str:
    return printable(f"{type(error).__name__}: {error}").removesuffix(":")


@dataclass(slots=True)
class Link:
    """A link to a URL. Middlewares give it its `key`, and a `refusal` if it isn't followed."""

    url: str
    key: str = ""
    refusal: Fate | None = None
    waits_in: int | None = None  # The group of URLs with which it waits for the rest of the site.
    rank: int = 0  # Within a depth, plainer addresses have lower ranks and come first.
    suspicion: str | None = None  # Why it may lead to a view: a packed `Suspicion`.


class CacheEntry(NamedTuple):
    """What the ledger holds of a page's last answer."""

    earlier: bool  # It came in an earlier run.
    url: str
    body: int | None
    rendered: bool
    etag: str | None
    modified: str | None
    content_hash: str | None  # From when the page was last collected.
    fetched_at: str | None
    fate: Fate
    headers: str | None = None  # As in `Answer`.


class CacheWrite(NamedTuple):
    """What the ledger is to keep of a page's response. The bytes are packed already."""

    body: bytes | int | None = None  # A number is a body that is stored.
    content_type: str = ""
    slots: list[dict[str, Any]] | None = None  # None unless the body is the browser's snapshot.
    etag: str | None = None
    modified: str | None = None
    fetched_at: str | None = None
    extraction: str = ""  # The key of the options that it was parsed with.
    parsed: bytes | None = None  # None if what is stored still holds.
    headers: str | None = None  # JSON of the response's headers that say something of the page.


@dataclass(slots=True, eq=False)
class Lease:
    """A queued URL that this process has taken on. Leases sort in breadth-first order."""

    id: int
    url: str
    key: str
    host: str
    depth: int
    place: int
    parent: str | None
    requested_url: str | None  # Where the redirects that led here began.
    hops: int
    laps: int  # How often those redirects came back to a URL of their own chain.
    parent_id: int | None = None
    parent_standing: int = 0
    parent_is_productive: bool = False  # As of when it was leased.
    suspicion: str | None = None  # As in `Link`.
    was_put_back: bool = False  # It was fetched in this run, and its answer is stored.
    cleared: bool = False  # By the dispatcher's gates.
    tries: int = 0
    wall_tries: int = 0  # How often it was sent to a cookie gate.
    sent_at: float = 0.0
    requested: bool = False  # Over the network, not from the cache.
    stored: CacheEntry | None = None
    stale: Fate | None = None  # The failure for which its stored answer stands in.
    answer: CacheWrite | None = None
    leads_to: int | None = None  # The queued row where its redirects end, as far as is known.
    ticket: object = None  # Trap control's.

    @property
    def probe(self) -> bool:
        """Whether trap control made the URL up. It has no row then."""
        return self.id < 0

    def __lt__(self, other: "Lease") -> bool:
        return (self.depth, self.place) < (other.depth, other.place)


class Body(NamedTuple):
    data: bytes
    content_type: str


@dataclass(slots=True)
class VisibleContent:
    """What a page says, for telling it from other pages."""

    title: str  # With every <h1>.
    text: str  # All that is visible.
    lines: list[str]  # That text, less form controls and links to the site.
    images: dict[str, str]  # And other media: each source as written, and resolved.
    links: list[str]


@dataclass(slots=True)
class Signals:
    """What a page says about itself and its links."""

    canonical: str | None = None
    robots: Sequence[str] = ()  # The directives that are meant for every crawler, or for this one.
    nofollow: Collection[str] = ()  # URLs to which every link is marked so.
    permalinks: Collection[str] = ()  # URLs that name one place in a page, such as `?p=7#p7`.
    has_form: bool = False  # One to post, with a password or a text to write.

    @property
    def noindex(self) -> bool:
        return "noindex" in self.robots or "none" in self.robots

    @property
    def follows_nothing(self) -> bool:
        return "nofollow" in self.robots or "none" in self.robots


@dataclass(slots=True)
class MainContent:
    """A page without its frame: what is compared to find duplicates and views."""

    title: str
    markdown: str
    media: list[str]  # Pictures and players that Markdown may lack, less those of the frame.
    values: str  # What the user's selectors found, and the text of any text areas.


@dataclass(slots=True)
class Visit:
    """All that came of fetching one URL, on its way through the spider middlewares."""

    lease: Lease
    fate: Fate
    links: list[Link] = field(default_factory=list)
    redirect: Link | None = None
    page: Page | None = None
    content_hash: str = ""
    visible: VisibleContent | None = None
    main: MainContent | None = None
    signals: Signals = field(default_factory=Signals)
    labels: Mapping[str, str] = field(default_factory=dict)  # Each link's text, by its URL.
    fingerprint: bytes | None = None  # The same for pages with the same content.
    is_recorded: bool = False  # Its links are in the ledger.
    is_abandoned: bool = False  # A middleware closed the spider first, so its URL stays queued.
    original: bytes = b""  # Its record as JSON, before a project's own components saw that.
    extras: set[int] = field(default_factory=set)  # The `id` of each item that is not its record.
    is_view: bool = False  # Or a copy of a page that it is related to.
    lists_more: bool = False  # It is a view, yet lists items that its earlier pages did not.
    waits_for: int | None = None  # The row that must be read before this page can be judged.
    matched: Sequence[str] = ()  # The selectors of `select` and `extract` that found something.
    media_type: str | None = None  # A document's. None for HTML.


class Entry(NamedTuple):
    """A URL's row in the ledger."""

    id: int
    url: str
    fate: Fate
    depth: int
    parent: str | None
    laps: int = 0
