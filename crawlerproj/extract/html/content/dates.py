"""Recognises dates in text, and takes out those that differ at each visit: ages and clocks."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, Text

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"\b(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}|{_MONTH} \d\d?(?!\d)"
    rf"|\d\d?(?:st|nd|rd|th|\.)? (?:{_MONTH}(?!\w)|[^\W\d]+\.? \d{{4}}))|\d{{4}}年",
    re.I,
)
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)[\d:.]* ?(Z|[+-]\d\d:?\d\d)?")
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|y(?:ea)?r|mo|[smhdwy])s?\.?"
_AGE = re.compile(
    rf"(?:about |over |almost )?(?:\d+ ?|an? ){_UNIT}(?: ago)?|(?:just |right )?now"
    r"|(?:yesterday|today)(?:,? (?:at )?\d\d?:\d\d(?: ?[ap]m)?)?|last (?:week|month|year)",
    re.I,
)
_RECENT = re.compile(rf"\b(?:\d+ ?|an? ){_UNIT} ago\b|\b(?:yesterday|today),? (?:at )?\d", re.I)
_SERVING = re.compile(
    r"\b(?:served|generated|rendered|processed|executed|loaded|request(?: id)?|time (?:is )?now"
    r"|(?:server|current) time)\b.{0,40}?(?:\d:\d\d|\d ?(?:ms|s|sec\w*)\b|\b[0-9a-f]{8})",
    re.I,
)
_LONGEST = 80  # Characters.
_CLOSING_TEXTS = 3


def has_date(text: str) -> bool:
    """Whether a short text holds a date or an age."""
    return len(text) <= _LONGEST and bool(_DATE.search(text) or _RECENT.search(text))


def stated_date(element: Element) -> str | None:
    """The date that an element gives in an attribute."""
    for name in ("datetime", "title", "content"):
        value = (element.attr(name) or "")[:_LONGEST]
        if stamp := _TIMESTAMP.match(value):
            return f"{stamp[1]} {stamp[2]} {(stamp[3] or '').replace('Z', 'UTC')}".rstrip()
        if match := _DATE.search(value):
            return value[match.start() :]
    return None


def remove_clock(body: Element) -> None:
    """Removes a closing line that says when or how fast the page was served."""
    for text in list(islice(_texts_backwards(body), _CLOSING_TEXTS)):
        line = text.parent
        is_line = isinstance(line, Element) and line.tag in ("p", "div", "small", "span", "center")
        if line and is_line and _SERVING.search(text.data[:200]) and _is_in_frame(line):
            text.data = ""


def _is_in_frame(line: Node) -> bool:
    return len(line.text) <= 2 * _LONGEST and not any(
        isinstance(it, Element) and it.tag in ("main", "article", "pre", "table")
        for it in line.ancestors
    )


def _texts_backwards(root: Element) -> Iterator[Text]:
    stack = [reversed(root.children)]
    while stack:
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
        elif isinstance(node, Element):
            stack.append(reversed(node.children))
        elif isinstance(node, Text) and node.data.strip():
            yield node


def replace_ages(root: Element) -> None:
    """Writes the date in place of an age, which would make a page differ at each visit."""
    for element in root.select(
        ":is(time, relative-time, span, a, abbr, td):is([datetime], [title])"
    ):
        if (date := stated_date(element)) and _AGE.fullmatch(element.text.strip()):
            element.text = date
            if isinstance(after := element.next_sibling, Text):
                after.data = after.data.removeprefix(" ago")
