"""The user's own CSS selectors: `select` and `extract`."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import turbohtml
from turbohtml import Document, Element

from crawlerproj.extract.model import ExtractOptions, Rules
from crawlerproj.urls import Base

Value = str | list[str] | None

_SUFFIX = re.compile(r"::(?:text|attr\(\s*['\"]?([^\s'\"()]+)['\"]?\s*\))(?=\s*(?:,|$))")
_URL_ATTRIBUTES = frozenset({"href", "src", "action", "poster", "data-src"})
_INLINE = frozenset(
    """a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark q s samp small span
    strike strong sub sup time tt u var wbr""".split()  # noqa: SIM905
)


class Selector(NamedTuple):
    css: str
    attribute: str | None


def check_css(css: str) -> None:
    """Raises a ValueError that says what is wrong, if a CSS selector is not valid."""
    if css.lstrip().startswith(("/", "./")):
        raise ValueError("XPath is not supported; write a CSS selector")
    if "::" in re.sub(r"\[[^\]]*\]", "", css):
        raise ValueError("a pseudo-element such as ::text or ::attr() can't stand here")
    turbohtml.parse("").select_one(css)


@cache
def read_selector(text: str) -> Selector:
    """Parses a selector of `extract`, which may end in `::attr(NAME)` or `::text`."""
    attributes = {suffix[1] for suffix in _SUFFIX.finditer(text)} or {None}
    if len(attributes) > 1:
        raise ValueError("the selectors of one field must all end in the same ::attr()")
    css = _SUFFIX.sub("", text)
    check_css(css)
    attribute = attributes.pop()
    return Selector(css, attribute and attribute.lower())


def selector_text(rule: str | Sequence[str]) -> str:
    return rule if isinstance(rule, str) else rule[0]


def extract_fields(document: Document, rules: Rules, base: Base) -> dict[str, Value]:
    fields: dict[str, Value] = {}
    for name, rule in rules.items():
        css, attribute = read_selector(selector_text(rule))
        values = (_value(element, attribute, base) for element in document.select(css))
        found = (value for value in values if value is not None)
        fields[name] = next(found, None) if isinstance(rule, str) else list(found)
    return fields


def extracted(document: Document, extraction: ExtractOptions, base: Base) -> dict[str, Any]:
    """The fields that `extract` adds to a record."""
    rules = extraction.extract
    return {"extract": extract_fields(document, rules, base)} if rules else {}


def matching(document: Document, extraction: ExtractOptions) -> list[str]:
    """Those of the selectors, as they were typed, that find something on the page."""
    select, rules = extraction.select, extraction.extract
    found = [css for css in select if document.select_one(css)]
    for text in map(selector_text, rules.values()):
        css, attribute = read_selector(text)
        if any(not attribute or attribute in match.attrs for match in document.select(css)):
            found.append(text)
    return found


def selected(document: Document, selectors: Sequence[str]) -> list[Element]:
    """The matches in the page's order, less those inside another match."""
    matches = document.select(", ".join(selectors))
    inside = set(matches)
    return [element for element in matches if inside.isdisjoint(element.ancestors)]


def gathered(elements: Sequence[Element]) -> Element:
    """Moves the elements into one, where each is a block of its own."""
    whole = Element("div")
    for element in elements:
        if element.tag in ("tr", "td", "th", "tbody", "thead", "tfoot"):
            _append_table_part(whole, element)
        else:
            whole.append(Element("div", children=[element]))
    return whole


def text_of(element: Element) -> str:
    """An element's text on one line, with a space wherever a browser would start a new one."""
    if element.tag in ("script", "style", "title", "textarea"):
        return element.text.strip()
    parts: list[str] = []
    pending: list[turbohtml.Node | str] = [element]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
        elif isinstance(node, turbohtml.Text):
            parts.append(node.data)
        elif isinstance(node, Element) and node.tag not in ("script", "style", "template"):
            gap = "" if node.tag in _INLINE else " "
            pending += (gap, *reversed(node.children), gap)
    return " ".join("".join(parts).split())


def _append_table_part(whole: Element, part: Element) -> None:
    """Appends a selected row or cell.

    Rows that follow each other stay one table, and a lone cell is a paragraph.
    """
    if part.tag in ("td", "th"):
        part.tag = "div"
        whole.append(part)
        return
    last = whole[len(whole) - 1] if len(whole) else None
    if not (isinstance(last, Element) and last.tag == "table"):
        whole.append(last := Element("table"))
    last.append(part)


def _value(element: Element, attribute: str | None, base: Base) -> str | None:
    if attribute is None:
        return text_of(element)
    value = element.attr(attribute)
    if value is None or attribute not in _URL_ATTRIBUTES:
        return value
    href, mark, fragment = value.strip().partition("#")
    url = base.resolve(href)
    return url + mark + fragment if url else value
