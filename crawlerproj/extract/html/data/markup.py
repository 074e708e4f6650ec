"""A page's JSON-LD, microdata and Open Graph, as plain dictionaries."""

import html
import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import orjson
from turbohtml import Document, Element, parse_fragment

from crawlerproj.extract.html.selectors import text_of

Thing = dict[str, Any]

_DEEPEST = 40  # Levels of nesting. Records must stay within what JSON writers accept.
_OPEN_GRAPH = ("og:", "product:", "article:", "book:", "profile:", "music:", "video:")
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|/\*.*?(?:\*/|$)|//[^\n]*|<!--|-->|<!\[CDATA\[|\]\]>", re.S)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[]}},])", re.S)
_STRAY_BACKSLASH = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_ONE_LINE_VALUE = re.compile(r'^([ \t]*+"[@\w]++"[ \t]*+:[ \t]*+")(.*)("[ \t]*+,?[ \t]*+)$', re.M)
_BETWEEN_VALUES = re.compile(r"[\s;,]*")
_DECODER = json.JSONDecoder(strict=False)
_URL_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "source": "src", "time": "datetime"}


class Markup:
    """What a page declares about itself. Each syntax is read on first use."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def json_ld(self) -> list[Any]:
        scripts = self._document.select('script[type*="ld+json" i]')
        return [value for script in scripts for value in _decoded(script.text)]

    @cached_property
    def microdata(self) -> list[tuple[Element, Thing]]:
        """Every item, nested ones too, with its element.

        Unlike the standard, this reads `content` on any element, as shops and search engines do.
        """
        items: dict[Element, Thing] = {}
        for element in self._document.select("[itemscope], [itemtype], [itemprop]"):
            value: Any = None
            if "itemscope" in element.attrs or element.attr("itemtype"):
                value = items[element] = {"@type": element.attr("itemtype")}
            if (names := element.attr("itemprop")) and isinstance(element.parent, Element):
                owner = element.parent.closest("[itemscope], [itemtype]")
                if owner is not None and owner in items:
                    for name in names.split()[:4]:
                        if not name.startswith("@"):
                            items[owner].setdefault(name, []).append(value or element)
        return list(items.items())

    @cached_property
    def metas(self) -> dict[str, list[str]]:
        """The contents of the <meta> elements, by lower-case name."""
        found: dict[str, list[str]] = {}
        for meta in self._document.select("meta[property], meta[name]"):
            if content := (meta.attr("content") or "").strip():
                name = meta.attr("property") or meta.attr("name") or ""
                found.setdefault(name.strip().lower(), []).append(content)
        return found

    def meta(self, *names: str) -> str | None:
        return next((self.metas[name][0] for name in names if name in self.metas), None)

    @cached_property
    def subjects(self) -> list[Thing]:
        """The things that JSON-LD offers as the page's own, without those that they list."""
        return list(_subjects(self.json_ld))

    def resolved(self, value: Any) -> Any:
        """The thing that a bare `{"@id": ...}` refers to, or else the value itself."""
        if isinstance(value, dict) and isinstance(name := value.get("@id"), str):
            return self._by_id.get(name, {}) | value
        return value

    @cached_property
    def _by_id(self) -> dict[str, Thing]:
        return {it["@id"]: it for it in self.subjects if isinstance(it.get("@id"), str)}

    def as_found(self) -> dict[str, Any] | None:
        """The field `schema`."""
        try:
            microdata = [_plain(item) for item in self._document.microdata()]
        except RecursionError:  # Items that contain themselves.
            microdata = []
        found = {
            "json_ld": self.json_ld,
            "microdata": [item for item in microdata if _is_shallow(item)],
            "open_graph": {
                name: values[0] if len(values) == 1 else values
                for name, values in self.metas.items()
                if name.startswith(_OPEN_GRAPH)
            },
        }
        return found if any(found.values()) else None


def types_of(thing: Thing) -> set[str]:
    """A thing's types, in lower case and without their vocabulary."""
    names = (name for it in listed(thing.get("@type")) for name in str(it).lower().split())
    return {re.split("[/:#]", name.rstrip("/"))[-1] for name in names}


def listed(value: Any) -> list[Any]:
    """A property's values, whether it has none, one or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def text_in(value: Any) -> str | None:
    """A property's first value that has text, on one line. A thing's text is its name."""
    for it in listed(value):
        if isinstance(it, dict):
            text = text_in(it.get("name") or it.get("@value"))
        elif isinstance(it, Element):
            source = it.attr(_URL_ATTRIBUTES.get(it.tag, "value"))
            is_name = it.tag == "a" and it.attr("itemprop") not in ("image", "availability", "url")
            text = it.attr("content") or (None if is_name else source) or text_of(it)
        elif isinstance(it, str):
            text = _unescaped(_unescaped(it))  # Templates escape what is escaped already.
            if "</" in text or "<br" in text:
                text = parse_fragment(text[:50_000].replace("<", " <")).text
        else:
            text = str(it) if type(it) in (int, float) else None
        if text and (text := " ".join(text.split())):
            return text
    return None


def _unescaped(text: str) -> str:
    try:
        return html.unescape(text)
    except ValueError:  # A character reference with more digits than `int` takes.
        return text


def _subjects(value: Any) -> Iterator[Thing]:
    for it in listed(value):
        if isinstance(it, list):
            yield from _subjects(it)
        elif isinstance(it, dict):
            # Sites write `Offers` and `SKU` too.
            yield {
                key.lower() if key.isupper() else key[:1].lower() + key[1:]: it[key] for key in it
            }
            yield from _subjects(it.get("@graph"))
            yield from _subjects(it.get("mainEntity"))


def _plain(item: Any) -> Any:
    if isinstance(item, str):
        return item.strip()
    properties = {name: list(map(_plain, values)) for name, values in item.properties.items()}
    return {"type": item.type, "id": item.id, "properties": properties}


def _decoded(text: str) -> list[Any]:
    try:
        values = [orjson.loads(text)]
    except orjson.JSONDecodeError:
        values = _repaired(text) or _repaired(_ONE_LINE_VALUE.sub(_escape_quotes, text))
    return [it for value in values for it in listed(value) if _is_shallow(it)]


def _repaired(text: str) -> list[Any]:
    """Decodes JSON that has comments, stray commas, raw line breaks or several values."""
    if '"' not in text:
        text = _unescaped(text)
    for fault in (_COMMENT, _TRAILING_COMMA, _STRAY_BACKSLASH):
        text = fault.sub(r"\1", text)
    values, end = [], 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        try:
            value, end = _DECODER.raw_decode(text, gap.end())
            values.append(orjson.loads(orjson.dumps(value)))  # Refuses what no record can hold.
        except (ValueError, TypeError, RecursionError):
            break
    return values


def _escape_quotes(match: re.Match[str]) -> str:
    return match[1] + re.sub(r'(?<!\\)"', r'\\"', match[2]) + match[3]


def _is_shallow(value: Any, levels: int = _DEEPEST) -> bool:
    if not isinstance(value, dict | list):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(isinstance(it, str) or _is_shallow(it, levels - 1) for it in inner)
