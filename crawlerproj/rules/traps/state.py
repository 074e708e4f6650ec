"""What trap control has learnt in one run. It is bounded, and is saved as JSON."""

import hashlib
from array import array
from dataclasses import dataclass, field
from typing import Any

import orjson

from crawlerproj.rules.traps.shapes import Shape, shape_of

POOL = 1000
_PREFIXES_A_SITE = 200
_TEMPLATES_A_PREFIX = 256
_MOST_SITES = 1000
_MOST_TEMPLATES = 8000
_MOST_CACHED_SHAPES = 20_000
# The JSON keys that differ from their fields' names. Ledgers hold them, so they never change.
_KEY_OF_FIELD = {
    "volatile_lines": "stamps",
    "volatile_line_counts": "stamps_shown",
    "unproductive_streak": "dry",
    "found_in_prefix": "bred",
}
_FIELD_OF_KEY = {key: name for name, key in _KEY_OF_FIELD.items()}
_HASH_FIELDS = ("text", "volatile_lines", "links", "images", "boilerplate")


def hashes(values: Any = ()) -> "array[int]":
    return array("q", values)


@dataclass(slots=True)
class Site:
    """What the first page of an origin, as a rule its seed, shows of all the others."""

    seen: bool = False
    text: "array[int]" = field(default_factory=hashes)
    volatile_lines: "array[int]" = field(default_factory=hashes)
    volatile_line_counts: list[int] = field(default_factory=list)  # Later templates with each.
    first_template: int = 0
    later_templates: int = 0
    links: "array[int]" = field(default_factory=hashes)
    images: "array[int]" = field(default_factory=hashes)
    prefixes: int = 0


@dataclass(slots=True)
class Prefix:
    """The allowance and the counts that all templates under one first path segment share."""

    pool: int = POOL
    samples: int = 0
    candidates: int = 0
    templates: int = 0


@dataclass(slots=True)
class Template:
    """What is known of the URLs that have one shape, and of their pages."""

    id: int
    origin: str
    prefix: str  # With its origin.
    branch: str
    boilerplate: "array[int]" = field(default_factory=hashes)
    volatile_lines: "array[int]" = field(default_factory=hashes)  # Those on its first page.
    first_title: str | None = None
    boilerplate_is_known: bool = False
    judged: dict[str, int] = field(default_factory=dict)  # Pages, by their novelty.
    pages: int = 0
    unproductive_streak: int = 0  # Pages since one was productive.
    found: int = 0  # URLs.
    found_in_prefix: int = 0  # URLs that new pages of its own prefix linked to.
    descendants: int = 0  # New pages whose parent and grandparent were new, in its prefix.
    wordless: int = 0  # Wordless pages whose parent and grandparent were its own.
    probes: list[list[int]] | None = None  # Each invented URL that gave a page: its hash and links.
    generator_links: int = 0  # Once it is known as a generator, the links that mark such a page.
    waits_for: str = ""  # Why its URLs wait until the rest is done.
    sign: str = ""  # The last structural check that one of its URLs failed.
    # Four budgets, by `budget_id % 4`.
    balances: list[int] = field(default_factory=lambda: [0] * 4)
    samples: list[int] = field(default_factory=lambda: [0] * 4)


class State:
    """The sites, prefixes and templates that trap control follows.

    Past its bounds it lumps templates together, and in the end takes on no more.
    """

    def __init__(self, saved: bytes = b"{}") -> None:
        data = orjson.loads(saved)
        self.sites = {name: _load(Site, row) for name, row in data.get("sites", {}).items()}
        self.prefixes = {name: Prefix(**row) for name, row in data.get("prefixes", {}).items()}
        self.templates = {row["id"]: _load(Template, row) for row in data.get("templates", ())}
        self._by_shape: dict[Shape, Template | None] = {}

    def saved(self) -> bytes:
        sites = {name: _dump(site) for name, site in self.sites.items()}
        templates = list(map(_dump, self.templates.values()))
        data = {"sites": sites, "prefixes": self.prefixes, "templates": templates}
        return orjson.dumps(data, default=list)

    def clear_debts(self) -> None:
        """Clears all debts, as a state that is older than the ledger may lack earned credit."""
        for prefix in self.prefixes.values():
            prefix.pool, prefix.samples = POOL, 0
        for template in self.templates.values():
            template.balances = [max(0, balance) for balance in template.balances]
            template.samples = [0] * 4

    def template_of(self, key: str) -> Template | None:
        shape = shape_of(key)
        if shape not in self._by_shape:
            if len(self._by_shape) >= _MOST_CACHED_SHAPES:
                self._by_shape.clear()
            self._by_shape[shape] = self._find(shape)
        return self._by_shape[shape]

    def _find(self, shape: Shape) -> Template | None:
        if shape.origin not in self.sites and len(self.sites) >= _MOST_SITES:
            return None
        site = self.sites.setdefault(shape.origin, Site())
        if _prefix_name(shape) not in self.prefixes and site.prefixes >= _PREFIXES_A_SITE:
            shape = shape._replace(prefix="*")
        name = _prefix_name(shape)
        prefix = self.prefixes.get(name) or Prefix()
        if _id(shape) not in self.templates and prefix.templates >= _TEMPLATES_A_PREFIX:
            shape = shape._replace(query=shape.query and "?")
        if (number := _id(shape)) not in self.templates:
            if len(self.templates) >= _MOST_TEMPLATES:
                return None
            site.prefixes += name not in self.prefixes
            prefix.templates += 1
            self.prefixes[name] = prefix
            self.templates[number] = Template(number, shape.origin, name, shape.branch)
        template: Template = self.templates[number]
        return template


def _prefix_name(shape: Shape) -> str:
    return f"{shape.origin}/{shape.prefix}"


def _id(shape: Shape) -> int:
    return int.from_bytes(hashlib.blake2b("\n".join(shape).encode(), digest_size=6).digest())


def _dump(value: Site | Template) -> dict[str, Any]:
    return {_KEY_OF_FIELD.get(name, name): getattr(value, name) for name in value.__slots__}


def _load(kind: type[Any], row: dict[str, Any]) -> Any:
    named = ((_FIELD_OF_KEY.get(key, key), value) for key, value in row.items())
    return kind(**{name: hashes(value) if name in _HASH_FIELDS else value for name, value in named})
