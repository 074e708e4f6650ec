"""Takes code blocks and tables out of Markdown before a model sees it, and puts them back."""

import re
from typing import NamedTuple

_CONTAINERS = r"(?: *(?:>|[-*+] |\d{1,9}[.)] ))* *"  # The marks of quotes and lists.
FENCE = re.compile(rf"({_CONTAINERS})(`{{3,}}(?=[^`]*$)|~{{3,}})")
_ROW = re.compile(rf"({_CONTAINERS})\|")
_DELIMITER_ROW = re.compile(r"\|(?: *:?-+:? *\|)+ *")
# Models bend a marker: they bold it, quote it, or change its case.
_MARKER = re.compile(r"[*_`]*\\?\[\\?\[ *BLOCK[ _]?(\d{1,9}) *\\?\]\\?\][*_`]*", re.IGNORECASE)
_ONLY_MARKS = re.compile(rf"(?:\A|\n){_CONTAINERS}[-*+]?\Z")


class Block(NamedTuple):
    text: str
    verbatim: bool = False


def blocks_of(markdown: str) -> list[Block]:
    """Each line of prose, and each whole code block or table, less the marks of its list or quote.

    Those marks would mean something else once the model has changed the list around them.
    """
    lines, blocks, at = markdown.split("\n"), [], 0
    while at < len(lines):
        margin, end = _code_at(lines, at) or _table_at(lines, at) or (0, 0)
        if end:
            blocks.append(Block("\n".join(line[margin:] for line in lines[at:end]), True))
        else:  # A page may hold what looks like a marker. Then that line is shielded too.
            blocks.append(Block(lines[at], bool(_MARKER.search(lines[at]))))
        at = end or at + 1
    return blocks


def marker(number: int) -> str:
    return f"[[BLOCK {number}]]"


def restored(reply: str, verbatim: list[str]) -> str:
    """Every block once, in its first order, whatever the model did to the markers."""
    parts, placed = [], 0
    first, *rest = _MARKER.split(reply)
    prose = first
    for number, after in zip(map(int, rest[::2]), rest[1::2], strict=True):
        if placed < number <= len(verbatim):
            parts += [_ONLY_MARKS.sub("", prose), *verbatim[placed:number]]
            prose, placed = after.lstrip(".").lstrip(), number
        else:
            prose += after
    parts += [prose, *verbatim[placed:]]
    return "\n\n".join(part.strip("\n") for part in parts if part.strip())


def _code_at(lines: list[str], at: int) -> tuple[int, int] | None:
    if not (opening := FENCE.match(lines[at])):
        return None
    margin, fence = len(opening[1]), opening[2]
    for end in range(at + 1, len(lines)):
        rest = lines[end][margin:].rstrip()
        if rest.startswith(fence) and not rest.strip(fence[0]):
            return margin, end + 1
    return margin, len(lines)


def _table_at(lines: list[str], at: int) -> tuple[int, int] | None:
    row = _ROW.match(lines[at])
    margin, end = len(row[1]) if row else 0, at + 1
    if not (row and end < len(lines) and _DELIMITER_ROW.fullmatch(lines[end], margin)):
        return None
    while end < len(lines) and lines[end].startswith("|", margin):
        end += 1
    return margin, end
