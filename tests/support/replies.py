"""What a test site can answer: pages, redirects, faults, and routes that change or wait."""

import hashlib
import html
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message

PATIENCE = 60
"""Seconds after which a wait counts as a hang. No passing test waits this long."""


@dataclass(frozen=True)
class Request:
    path: str
    """With the query, as it was sent."""
    headers: Message
    time: float
    """Arrival, on the clock of `time.time()`."""
    body: bytes | None = None
    """What was posted."""


@dataclass(frozen=True)
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"


Route = Reply | str | Callable[[Request], "Route"]
"""A reply, a page's HTML, or a function that chooses a route for each request."""


def resolve(route: Route, request: Request) -> Reply:
    while callable(route):
        route = route(request)
    return Reply(route) if isinstance(route, str) else route


def page(title: str, *links: str, body: str = "") -> str:
    """A page whose text depends on its title, so that other titles are never its duplicates."""
    digest = hashlib.sha256(title.encode()).hexdigest()
    words = " ".join(digest[start : start + 4] for start in range(0, len(digest), 4))
    anchors = "".join(
        f'<li><a href="{html.escape(link)}">Link {number}</a></li>'
        for number, link in enumerate(links, 1)
    )
    title = html.escape(title)
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title></head><body><main>'
        f"<h1>{title}</h1><p>This page is about {title}. Its own words are {words}.</p>"
        f"{body}<ul>{anchors}</ul></main></body></html>"
    )


def library(size: int, prefix: str = "/books/") -> dict[str, Route]:
    """A home page that links to `size` pages, numbered from 1."""
    books = {f"{prefix}{number}": page(f"Book {prefix}{number}") for number in range(1, size + 1)}
    return {"/": page("Library", *books), **books}


def redirect(location: str, code: int = 302, headers: dict[str, str] | None = None) -> Reply:
    return Reply(status=code, headers={"Location": location, **(headers or {})})


def status(code: int, headers: dict[str, str] | None = None) -> Reply:
    return Reply(f"Status {code}", code, headers or {}, "text/plain")


def hang_up(_request: Request) -> Route:
    """A route that closes the connection with no answer."""
    raise ConnectionResetError


def behind_gate(routes: dict[str, Route]) -> dict[str, Route]:
    """A visitor without the site's cookie is sent to `/gate`, which sets it and leads home."""

    def guarded(route: Route) -> Route:
        return lambda request: route if request.headers["Cookie"] else redirect("/gate")

    gate = redirect("/", headers={"Set-Cookie": "seen=1; Path=/"})
    return {path: guarded(route) for path, route in routes.items()} | {"/gate": gate}


def in_turn(*routes: Route) -> Route:
    """Answer with each route in turn, and with the last one from then on."""
    remaining = iter(routes)
    return lambda _request: next(remaining, routes[-1])


def slowly(seconds: float, route: Route) -> Route:
    def answer(_request: Request) -> Route:
        time.sleep(seconds)
        return route

    return answer


class Gate:
    """A route that holds its requests until it is opened, to catch a crawl in mid-run."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._reached = threading.Event()
        self._opened = threading.Event()

    def __call__(self, _request: Request) -> Route:
        self._reached.set()
        self._opened.wait(PATIENCE)
        return self._route

    def reached(self, timeout: float) -> bool:
        return self._reached.wait(timeout)

    def open(self) -> None:
        self._opened.set()
