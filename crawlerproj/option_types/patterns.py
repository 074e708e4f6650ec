"""Regexes, globs and selectors."""

import re
from collections.abc import Callable, Mapping

from crawlerproj.extract import check_css, read_selector
from crawlerproj.extract.html.selectors import check_elements
from crawlerproj.extract.html.xpath import is_xpath
from crawlerproj.option_types.strings import from_json, quoted_pattern, sendable_text
from crawlerproj.redaction import without_url_logins
from crawlerproj.rules.globs import PathPattern

# A regex keeps its commas, but for one outside brackets that another pattern plainly follows.
PATTERN_IN_LIST = re.compile(
    r"\s*re:(?:\\.|\[(?:\\.|[^\]\\])*\]|\((?:\\.|[^()\\])*\)|[^,]|,(?!\s*(?:[/*]|re:|$)))*|[^,]+"
)


def valid_regex(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError) as error:
        advice = "; a regex has .* where a glob has *" if text.startswith("*") else ""
        raise ValueError(f"{quoted_pattern(text)} is not a valid regex: {error}{advice}") from None
    return text


def path_pattern(text: str) -> str:
    if text.startswith("re:"):
        valid_regex(text.removeprefix("re:"))
    elif whole_url := re.match(r"[\w*]+://[^/]*(.*)", without_url_logins(text)):
        raise ValueError(
            f"{quoted_pattern(text)} is a whole URL, but a glob sees only the path: "
            f"write {quoted_pattern(whole_url[1] or '/*')}, and choose hosts with domain"
        )
    elif text.startswith("^") or "\\" in text:
        shown = quoted_pattern(text)
        raise ValueError(f"{shown} is read as a glob; for a regex write re: before it")
    elif "{" in text:
        shown = quoted_pattern(text)
        raise ValueError(f"{shown} has a brace, but globs have no {{a,b}}: give each one")
    return PathPattern(text).text


def valid_selector(text: str, read: Callable[[str], object] = check_css) -> str:
    try:
        read(sendable_text(text))
    except (ValueError, RecursionError) as error:
        language = "XPath" if is_xpath(text) and read is not check_css else "CSS"
        shown = quoted_pattern(text)
        raise ValueError(f"{shown} is not a usable {language} selector: {error}") from None
    return text


def element_selector(text: str) -> str:
    return valid_selector(text, check_elements)


def split_rule(text: str) -> dict[str, object]:
    """`price=.price`, or `tags=["a.tag"]` for all matches."""
    if not text:
        return {}
    name, mark, rule = (part.strip() for part in text.partition("="))
    if not mark or "[" in name:
        raise ValueError("write 'field=selector', or a JSON object")
    return {name: from_json(rule, '["a.tag"]') if rule.startswith('["') else rule}


def extract_rules(value: object) -> dict[str, str | list[str]]:
    if not isinstance(value, Mapping):
        raise ValueError('should be a map of fields to selectors, such as {"price": ".price"}')
    for name, rule in value.items():
        if not isinstance(name, str) or not sendable_text(name).strip():
            raise ValueError("a field has no name")
        only = rule[0] if isinstance(rule, list | tuple) and len(rule) == 1 else rule
        if not isinstance(only, str):
            raise ValueError(f"{name} should be a selector, or a list of one for all its matches")
        try:
            valid_selector(only, read_selector)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return dict(value)


def split_selectors(text: str) -> object:
    """At the commas outside brackets, so that each selector is known by whether it matched."""
    if re.fullmatch(r'\[\s*(".*)?\]', text.strip(), re.DOTALL):
        return from_json(text, '["main", ".post"]')
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"""\\.|"[^"]*"|'[^']*'|[(\[\]),]""", text):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if mark[0] == "," and not depth:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def media_type_glob(text: str) -> str:
    glob = text.strip().lower()
    if glob != "*" and not re.fullmatch(r"[\w*?.+-]+/[\w*?.+-]+", glob):
        raise ValueError("should be a media type, such as application/pdf or image/*")
    return glob
