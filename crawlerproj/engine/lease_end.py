"""The ways in which a lease can end. Anything may choose one; `page_task.py` carries it out."""

from collections.abc import Sequence
from typing import NamedTuple

from crawlerproj.records import Entry, Fate
from crawlerproj.store.ledger import Source, StoredPage


class Finish(NamedTuple):
    """Gives the URL its fate, and stores its page if it has one."""

    fate: Fate
    page: StoredPage | None = None


class Park(NamedTuple):
    """Keeps the URL queued and unfetched, until trap control releases its account."""

    account: int


class PutBack(NamedTuple):
    """Keeps the URL queued with the response that it got, to be judged after another page."""

    status: int | None


class Resend(NamedTuple):
    """Requests the URL again in its present place, now that the site has set a cookie."""


class Bounce(NamedTuple):
    """Ends a redirect that leads back to the start of its chain, and queues that start again."""

    fate: Fate
    loop: Sequence[Entry]
    url: str
    source: Source


class Leave(NamedTuple):
    """Writes nothing, because the crawl has stopped or the URL is now another worker's."""


LeaseEnd = Finish | Park | PutBack | Resend | Bounce | Leave
