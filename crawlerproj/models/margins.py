"""Mends the indentation of prose that has lost the list it stood in."""

import re
from typing import NamedTuple

_QUOTE = re.compile(r" *> ?")
_OPENING = re.compile(r" *(?:> ?|([-*+]|\d{1,9}[.)])(?: +|$))")
_LATE_NUMBER = re.compile(r"(?!1[.)])\d")  # Only a list that begins at 1 may interrupt a paragraph.


class _Item(NamedTuple):
    found: str  # The indentation that keeps a line within the item,
    due: str  # and that which the line is given.


def realigned(prose: str) -> str:
    """No line is indented beyond its list item, for that would make it code. Empty items go."""
    lines: list[str] = []
    gaps: list[str] = []
    within: list[_Item | None] = []  # None is a quote.
    for line in prose.expandtabs(4).split("\n"):
        margin, at, depth = "", 0, 0
        for item in within:
            if item and line.startswith(item.found, at):
                margin, at = margin + item.due, at + len(item.found)
            elif not item and (quote := _QUOTE.match(line, at)):
                margin, at = margin + "> ", quote.end()
            else:
                break
            depth += 1
        outer, opened = margin, list[_Item | None]()
        while opening := _OPENING.match(line, at):
            mark, at = f"{opening[1] or '>'} ", opening.end()
            opened.append(_Item(" " * len(opening[0]), " " * len(mark)) if opening[1] else None)
            margin += mark
        if text := line[at:].lstrip(" "):
            if not gaps and depth == len(within) and _LATE_NUMBER.match(margin, len(outer)):
                gaps = [outer.rstrip()]
            lines += [*(gaps if lines else ()), margin + text]
            within[depth:], gaps = opened, []
        else:
            gaps.append(outer.rstrip())
            if None in within[depth:]:  # A blank line ends a quote, but not a list item.
                del within[within.index(None, depth) :]
    return "\n".join(lines)
