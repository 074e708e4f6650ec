"""The harness for tests that crawl real HTTP servers on loopback."""

from .crawling import Crawler, Running
from .proxy import Proxy
from .replies import (
    Gate,
    Reply,
    Request,
    Route,
    behind_gate,
    in_turn,
    library,
    page,
    redirect,
    slowly,
    status,
)
from .results import Result
from .server import Site

__all__ = [
    "Crawler",
    "Gate",
    "Proxy",
    "Reply",
    "Request",
    "Result",
    "Route",
    "Running",
    "Site",
    "behind_gate",
    "in_turn",
    "library",
    "page",
    "redirect",
    "slowly",
    "status",
]
