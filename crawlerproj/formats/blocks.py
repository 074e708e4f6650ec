"""Reads Markdown as blocks and headings, without changing a character of it."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

# In a list or a quotation, a fence comes after their marks.
_OPENING = re.compile(r"(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+(`{3,}+(?!.*`)|~{3,}+)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_UNDERLINED = re.compile(r"([^\n|>#`~*+-][^\n]*+)\n(?:(={3,}+)|-{3,}+)\s*")
_INLINE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?<!`)(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|\]\((?:\\.|[^()\\]|\([^()]*+\))*+\)|!?\[(?=.*\]\()"
    r"|(?<![\s*])\*++|\*++(?!\s)|~~|</?su[bp]>|(?P<entity>&#?\w++;)"
)
_LONGEST_HEADING = 2000  # Characters of Markdown. A longer one is a paragraph in a heading's tag.


class Block(NamedTuple):
    """A paragraph, heading, table, list or code block."""

    text: str
    start: int  # Its place in the Markdown.


class Heading(NamedTuple):
    level: int
    words: str  # Without markup.


def lines_and_code(markdown: str) -> Iterator[tuple[str, bool]]:
    """Yields each line, but a fenced code block as one, each with whether it is code."""
    fence, code = "", []
    for line in markdown.split("\n"):
        if fence:
            code.append(line)
            if closes(line, fence):
                yield "\n".join(code), True
                fence = ""
        elif fence := fence_of(line):
            code = [line]
        else:
            yield line, False
    if fence:
        yield "\n".join(code), True


def fence_of(line: str) -> str:
    """The fence with which a line opens a code block, or nothing."""
    opening = _OPENING.match(line)
    return opening[1] if opening else ""


def closes(line: str, fence: str) -> bool:
    bare = line.lstrip(" \t>").rstrip()
    return bare.startswith(fence) and not bare.strip(fence[0])


def blocks_of(markdown: str) -> Iterator[Block]:
    """Splits Markdown at blank lines and around headings, but never within code."""
    start = position = 0
    for line, _ in lines_and_code(markdown):
        end = position + len(line)
        if not line.strip() or _HEADING.fullmatch(line):
            if start < position:
                yield Block(markdown[start : position - 1], start)
            if line.strip():
                yield Block(line, position)
            start = end + 1
        position = end + 1
    if start < len(markdown):
        yield Block(markdown[start:], start)


def heading_of(block: str) -> Heading | None:
    if len(block) > _LONGEST_HEADING:
        return None
    if marked := _HEADING.fullmatch(block):
        return Heading(len(marked[1]), _plain(re.sub(r" #+\s*$", "", marked[2])))
    if underlined := _UNDERLINED.fullmatch(block):
        return Heading(1 if underlined[2] else 2, _plain(underlined[1]))
    return None


def _plain(inline: str) -> str:
    text = _INLINE.sub(
        lambda it: it["escaped"] or it["code"] or html.unescape(it["entity"] or ""), inline
    )
    return " ".join(text.split())
