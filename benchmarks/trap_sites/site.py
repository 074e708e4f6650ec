"""What all the sites share: a table of real pages, their chrome, and room for junk."""

import random
from abc import ABC, abstractmethod
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from .markup import link, listing
from .prose import paragraphs

Query = dict[str, str]


@dataclass(frozen=True)
class Reply:
    html: str = ""
    status: int = 200
    location: str | None = None
    page: str | None = None
    """The address of the real page whose content this is."""


NOT_FOUND = Reply("<!doctype html><title>Not found</title><h1>Not found</h1>", 404)


def split(target: str) -> tuple[str, Query]:
    parts = urlsplit(target)
    return unquote(parts.path) or "/", dict(parse_qsl(parts.query))


def key_of(path: str, query: Query) -> str:
    """The same for every spelling of an address."""
    return f"{path} {sorted(query.items())}"


class Site(ABC):
    """An answer depends only on the seed and the address, never on earlier requests."""

    brand: str
    language = "en"
    menu: tuple[str, ...] = ("About", "Contact", "Accessibility", "Privacy")
    notice = "We use cookies to remember your settings. All rights reserved."

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.chance = self.chance_for("build")
        self.pages: dict[str, Reply] = {}
        for label in self.menu:
            self.add(f"/{label.lower()}", label, paragraphs(self.chance, 3))
        self.build()

    @abstractmethod
    def build(self) -> None:
        """Add the real pages."""

    def improvise(self, path: str, query: Query) -> Reply:
        """Answer an address that is not a real page's own. Only traps have any."""
        return NOT_FOUND

    def answer(self, target: str) -> Reply:
        path, query = split(target)
        try:
            return self.pages.get(key_of(path, query)) or self.improvise(path, query)
        except (LookupError, ValueError, OverflowError):
            return NOT_FOUND

    def chance_for(self, *subject: object) -> random.Random:
        return random.Random(repr((self.seed, self.brand, subject)))

    def add(self, address: str, title: str, body: str) -> str:
        """Add a real page, and give a link to it."""
        self.pages[key_of(*split(address))] = Reply(self.dress(title, body), page=address)
        return link(address, title)

    def dress(self, title: str, body: str) -> str:
        menu = listing(link(f"/{label.lower()}", label) for label in self.menu)
        return (
            f'<!doctype html><html lang="{self.language}"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{title} | {self.brand}</title></head><body>"
            f'<header class="masthead">{link("/", self.brand)}<nav>{menu}</nav>'
            '<form role="search"><input name="q"></form></header>'
            f'<div id="content"><h1>{title}</h1>{body}</div>'
            f'<div class="footer">{menu}<p>© {self.brand}. {self.notice}</p></div></body></html>'
        )
