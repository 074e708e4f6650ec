"""The user's own selectors, in CSS or XPath: `select`, `extract` and `rows`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import turbohtml
from turbohtml import Document, Element

from crawlerproj.extract.html.xpath import check_xpath, from_context, is_xpath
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
    query: str  # CSS or XPath.
    attribute: str | None


class _Match(NamedTuple):
    text: str
    attribute: str | None = None  # The one that the text is the value of.


def check_css(css: str) -> None:
    """Raises a ValueError that says what is wrong, if a CSS selector is not valid."""
    if is_xpath(css):
        raise ValueError("XPath works only in select, extract and rows; write CSS here")
    if "::" in re.sub(r"\[[^\]]*\]", "", css):
        raise ValueError("a pseudo-element such as ::text or ::attr() can't stand here")
    turbohtml.parse("").select_one(css)


def check_elements(selector: str) -> None:
    """Raises a ValueError that says what is wrong, unless it is CSS or XPath for elements."""
    if is_xpath(selector):
        check_xpath(selector, for_elements=True)
    else:
        check_css(selector)


@lru_cache(maxsize=1024)
def read_selector(text: str) -> Selector:
    """Parses a selector of `extract`: XPath, or CSS that may end in `::attr(NAME)` or `::text`."""
    if is_xpath(text):
        check_xpath(text)
        return Selector(text, None)
    attributes = {suffix[1] for suffix in _SUFFIX.finditer(text)} or {None}
    if len(attributes) > 1:
        raise ValueError("the selectors of one field must all end in the same ::attr()")
    css = _SUFFIX.sub("", text)
    check_css(css)
    attribute = attributes.pop()
    return Selector(css, attribute and attribute.lower())


def selector_text(rule: str | Sequence[str]) -> str:
    return rule if isinstance(rule, str) else rule[0]


def extracted(document: Document, extraction: ExtractOptions, base: Base) -> dict[str, Any]:
    """The field that `extract` adds to a record: `extract`, or with that option `rows`."""
    rules = extraction.extract
    if extraction.rows:
        items = _elements(document, extraction.rows)
        return {"rows": [_fields(item, rules, base) for item in items]}
    return {"extract": _fields(document, rules, base)} if rules else {}


def matching(document: Document, extraction: ExtractOptions) -> list[str]:
    """Those of the selectors, as they were typed, that find something on the page."""
    found = [selector for selector in extraction.select if _elements(document, selector)]
    scopes: Sequence[Document | Element] = [document]
    if extraction.rows and (scopes := _elements(document, extraction.rows)):
        found.append(extraction.rows)
    for text in map(selector_text, extraction.extract.values()):
        if any(next(_matches(scope, text), None) for scope in scopes):
            found.append(text)
    return found


def selected(document: Document, selectors: Sequence[str]) -> list[Element]:
    """The matches in the page's order, less those inside another match."""
    if any(map(is_xpath, selectors)):
        found = {element for selector in selectors for element in _elements(document, selector)}
        matches = [element for element in document.select("*") if element in found]
    else:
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


def _elements(document: Document, selector: str) -> list[Element]:
    if not is_xpath(selector):
        return document.select(selector)
    found = document.xpath(selector)
    assert isinstance(found, list)  # `check_elements` refuses a path that gives a value.
    return [node for node in found if isinstance(node, Element)]


def _fields(scope: Document | Element, rules: Rules, base: Base) -> dict[str, Value]:
    fields: dict[str, Value] = {}
    for name, rule in rules.items():
        found = (_value(match, base) for match in _matches(scope, selector_text(rule)))
        fields[name] = next(found, None) if isinstance(rule, str) else list(found)
    return fields


def _matches(scope: Document | Element, selector: str) -> Iterator[_Match]:
    """What a selector of `extract` finds in a page, or in one item of `rows`."""
    query, attribute = read_selector(selector)
    if is_xpath(query):
        yield from _xpath_matches(scope, query)
        return
    elements = scope.select(query)
    # An item may be the link itself, or carry its own `data-` attributes.
    if isinstance(scope, Element) and (attribute or ":scope" in query) and scope.matches(query):
        elements.insert(0, scope)
    for element in elements:
        if (text := element.attr(attribute) if attribute else text_of(element)) is not None:
            yield _Match(text, attribute)


def _xpath_matches(scope: Document | Element, path: str) -> Iterator[_Match]:
    found: object = scope.xpath(from_context(path), smart_strings=True)
    if not isinstance(found, list):
        found = [scope.xpath(f"string({from_context(path)})")]  # As XPath spells a number.
    for node in found:
        if isinstance(node, Element):
            yield _Match(text_of(node))
        elif isinstance(node, turbohtml.XPathString) and node.attrname:
            yield _Match(str(node), node.attrname)
        elif isinstance(node, str | turbohtml.Comment):
            words = (node if isinstance(node, str) else node.data).split()
            if words:  # The white space between tags is no value.
                yield _Match(" ".join(words))


def _value(match: _Match, base: Base) -> str:
    if match.attribute not in _URL_ATTRIBUTES:
        return match.text
    href, mark, fragment = match.text.strip().partition("#")
    url = base.resolve(href)
    return url + mark + fragment if url else match.text
