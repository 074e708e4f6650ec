"""What the browser is given, and what it gives back."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from crawlerproj.records import Fate
from crawlerproj.rules.cookies import Cookie


@dataclass(frozen=True)
class Access:
    """The crawl's rules for the network, which hold for the browser too."""

    # The addresses of a host and port that may be contacted. Raises `PermissionError` if the
    # address policy refuses them all, and another `OSError` if there are none.
    addresses: Callable[[str, int], Awaitable[Sequence[str]]]
    # The user's headers, with any `Cookie` and `Authorization`, that a URL may be sent.
    credentials: Callable[[str], Mapping[str, str]]
    # Whether scope and robots.txt let a frame be navigated to a URL.
    may_open: Callable[[str], Awaitable[bool]]
    # The user's proxy for a URL, with any login.
    proxy: Callable[[str], str | None]
    jar: "SharedJar | None" = None


class SharedJar(NamedTuple):
    """The HTTP client's cookies, which the browser reads before a page and writes after it."""

    around: Callable[[str], Awaitable[Sequence[Cookie]]]  # Those that a URL's page may need.
    put: Callable[[str, Sequence[Cookie]], Awaitable[None]]  # Takes those that it has set.


@dataclass(frozen=True)
class Job:
    """A page that plain HTTP has fetched. The browser is handed it, and doesn't ask again."""

    url: str  # With any route.
    body: bytes
    headers: Sequence[tuple[str, str]]  # The response's, less those of its transfer.
    cookies: str = ""  # The `Cookie` header that the site has earned so far, for this URL.
    may_refetch: bool = False  # Whether the site can be asked again, if the page reloads.


@dataclass(frozen=True)
class Rendered:
    html: bytes = b""  # UTF-8, as `scripts/snapshot.js` gives it.
    moves_to: str | None = None  # A script sent the page there. It was not followed.
    slots: list[dict[str, Any]] = field(default_factory=list)
    growing: str = ""  # Why it may have more than `html` holds.
    refetch: bool = False  # It reloads with new cookies, which may get another answer.


class SignInFault(Exception):
    """Says why a sign-in did not succeed, with no value of any field."""


class RenderFault(Exception):
    """`passing` is for a fault that another try may not meet."""

    def __init__(self, fate: Fate, *, transient: bool) -> None:
        super().__init__(fate.detail)
        self.fate, self.transient = fate, transient
