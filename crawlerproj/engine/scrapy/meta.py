"""What our Scrapy requests carry, and what their responses say."""

import re
import string
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response

from crawlerproj.records import Lease
from crawlerproj.urls import Base, route_of

if TYPE_CHECKING:
    from aiohttp import ClientResponse

# Reads a reply's body in the handler's place. What it is given to call starts `timeout` anew.
Sink = Callable[["ClientResponse", Callable[[], None]], Awaitable[None]]

LEASE = "crawlerproj_lease"
SINK = "crawlerproj_sink"
RAW_BYTES = "crawlerproj_raw_bytes"  # Asks for about so much of any body, page or not.
SCHEDULED = "crawlerproj_scheduled"  # A project's own request that came through the scheduler.
PAGE_FLAG = "page"
STORED_FLAG = "stored"  # What the ledger holds is the answer.

CHALLENGE_STATUSES = frozenset({401, 403, 405, 429, 503})  # Those that bot walls answer with.
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
_INSTANT_REFRESH = re.compile(rb"""\s*[01]\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)


def request_for(url: str, meta: dict[str, Any], **arguments: Any) -> Request:
    """A request for exactly this URL, which Scrapy would otherwise escape its own way."""
    return Request(url, meta={"verbatim_url": True, **meta}, dont_filter=True, **arguments)


def lease_of(source: object) -> Lease | None:
    """The lease behind one of our requests or responses."""
    return source.meta.get(LEASE) if isinstance(source, Request | Response) else None


def is_projects_own(request: Request) -> bool:
    """Whether a project's code made a request, which is so for no page, robots.txt or sitemap."""
    return LEASE not in request.meta and RAW_BYTES not in request.meta


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")


def location_of(response: Response) -> str | None:
    """Where a redirect leads, if that is a web URL."""
    raw = None
    if response.status in REDIRECT_STATUSES:
        raw = response.headers.get("Location")
    elif response.status == 200 and (refresh := response.headers.get("Refresh")):
        raw = match[1] if (match := _INSTANT_REFRESH.match(refresh)) else None
    # Servers send raw bytes here, in whatever encoding they expect back.
    target = Base(response.url).resolve(quote(raw, safe=string.printable)) if raw else None
    if target is None or (response.status == 200 and target == response.url):
        return None
    return target + route_of(response.url)  # Browsers carry a fragment through a redirect.
