"""Tells XPath from CSS, and checks an expression before any page is read."""

import re
from collections.abc import Iterator
from functools import lru_cache

import turbohtml

_START = re.compile(r"\s*(?:[/(]|\.\.?(?:/|\s*$))")
_LITERAL = r""""[^"]*"|'[^']*'"""
_BRACKET = re.compile(rf"{_LITERAL}|[\[\]]")
_TOKEN = re.compile(rf"{_LITERAL}|//|::|[\w.][\w.-]*|\S")
_BEFORE_OPERAND = frozenset("( [ , | + - = < > ! / // :: : @ $".split())  # noqa: SIM905
_OPERATOR_OR_NAME = frozenset(("and", "or", "div", "mod", "*"))
_CALL = re.compile(r"(?<![\w:-])(?!(?:and|or|div|mod)\b)((?:[\w-]+:)?[a-zA-Z][\w-]*)\s*\(")
_REGEX_FUNCTION = re.compile(r"re:.+|matches|replace|tokenize")
_ENDS_IN_TEXT = re.compile(r"(?:@[\w:*-]+|(?:text|comment)\(\))(?:\[\d+\]|[\s)])*$")


def is_xpath(selector: str) -> bool:
    return bool(_START.match(selector))


def check_xpath(path: str, *, for_elements: bool = False) -> None:
    """Raises a ValueError that says what is wrong, if an XPath expression can't be used."""
    empty = turbohtml.parse("")
    try:
        found = empty.xpath(path)
        # A fault in a predicate shows only once some node is tested against it.
        for predicate in _predicates(path):
            empty.xpath(f"/*[{predicate}]")
    except (TypeError, re.error) as error:
        raise ValueError(str(error)) from None
    if for_elements and (not isinstance(found, list) or _ENDS_IN_TEXT.search(path)):
        raise ValueError("it must find elements, not text, attributes or a value")


def has_regex(selector: str) -> bool:
    """Whether it is XPath that calls a function such as `re:test`."""
    called = _CALL.findall(re.sub(_LITERAL, "''", selector)) if is_xpath(selector) else []
    return any(map(_REGEX_FUNCTION.fullmatch, called))


@lru_cache(maxsize=1024)
def from_context(path: str) -> str:
    """Makes each path that starts with `//` search below the context node, not the whole page.

    Paths in predicates stay as they are, since the context there is the node being tested.
    """
    depth, wants_operand = 0, True

    def rewritten(match: re.Match[str]) -> str:
        nonlocal depth, wants_operand
        token = match[0]
        starts_path = token == "//" and wants_operand and not depth
        depth += (token == "[") - (token == "]")
        is_operator = token in _OPERATOR_OR_NAME and not wants_operand
        wants_operand = is_operator or token in _BEFORE_OPERAND
        return ".//" if starts_path else token

    return _TOKEN.sub(rewritten, path)


def _predicates(path: str) -> Iterator[str]:
    """Each predicate, once with only `and` and once with only `or` to reach more operands."""
    starts = []
    for mark in _BRACKET.finditer(path):
        if mark[0] == "[":
            starts.append(mark.end())
        elif mark[0] == "]":
            predicate = path[starts.pop() : mark.start()]
            yield from (_joined_by(word, predicate) for word in ("and", "or"))


def _joined_by(word: str, predicate: str) -> str:
    operator = rf"{_LITERAL}|(?<=[\s)\]])(and|or)(?=[\s(])"
    return re.sub(operator, lambda it: word if it[1] else it[0], predicate)
