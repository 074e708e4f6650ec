"""Takes code blocks and tables out of Markdown before a model sees it, and puts them back."""

import re
from typing import NamedTuple

from crawlerproj.models.margins import realigned

_CONTAINERS = r"(?: *(?:>|[-*+] |\d{1,9}[.)] ))* *"  # The marks of quotes and lists.
FENCE = re.compile(rf"({_CONTAINERS})(`{{3,}}(?=[^`]*$)|~{{3,}})")
_ROW = re.compile(rf"({_CONTAINERS})\|")
_DELIMITER_ROW = re.compile(r"\|(?: *:?-+:? *\|)+ *")
_LIST_MARK = re.compile(r"[^ >]")
# Models bend a marker: they bold it, quote it, or change its case or its brackets.
# Every repeat is bounded, since a page or a reply may be one long run of any character.
_MARKER = re.compile(
    r"""(?: (?<!\S) [*_`]{1,4} )?
    (?: \\?\[\\?\[ \ ? (?i:BLOCK) [ _#:\\-]{0,3} \d{1,9} \ ? \\?\]\\?\]
      | (?:\\?[\[{<(]){1,3} \ ? BLOCKS? [ _#:\\-]{0,3} \d[\d ,-]{0,20} (?:\\?[\]}>)]){1,3}
      | \[\[BLOCK\]\]
      | (?<![^\n]) BLOCK \ \d{1,9} (?![^\n])
    )
    (?: [*_`]{1,4} (?!\w) )?""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"\d{1,9}")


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
        elif _MARKER.search(lines[at]):  # The page's own text, which only looks like a marker.
            blocks.append(Block(realigned(lines[at]), True))
        else:
            blocks.append(Block(lines[at]))
        at = end or at + 1
    return blocks


def marker(number: int) -> str:
    return f"[[BLOCK {number}]]"


def restored(reply: str, verbatim: list[str]) -> str:
    """Every block once, in its first order, whatever the model did to the markers."""
    parts, prose, placed, at = [], "", 0, 0
    for found in _MARKER.finditer(reply):
        prose, at = prose + reply[at : found.start()], found.end()
        number = max(map(int, _NUMBER.findall(found[0])), default=placed + 1)
        if placed < number <= len(verbatim):
            parts += [realigned(prose), *verbatim[placed:number]]
            prose, placed = "", number
            at += reply.startswith(".", at)
    parts += [realigned(prose + reply[at:]), *verbatim[placed:]]
    return "\n\n".join(filter(None, parts))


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
    start = _LIST_MARK.sub(" ", row[1]) + "|"  # The next item of a list may be a table too.
    while end < len(lines) and lines[end].startswith(start):
        end += 1
    return margin, end
