"""Splits one section's blocks into passages, at places that an edit elsewhere doesn't move.

Filling each passage in turn would shift every later boundary when a paragraph grows. Here each
block decides, by its own length and a hash of its first words, whether a passage ends after it.
An edit can then only split its passage in two, or join it to the next. The rare run of blocks
that is still too long is cut where that hash is highest.
"""

import re
import textwrap
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, groupby

from crawlerproj.formats.blocks import closes, fence_of, lines_and_code

BYTES_PER_TOKEN = 4
_HASHED = 32  # Characters at a block's start.
_SPACING = 0.25  # Of the size. Wider gives fuller passages, and more runs that are too long.
_MARGIN = 16
_TABLE_RULE = re.compile(r"[ \t>]*+\|(?: *+:?-++:? *+\|)++\s*+")
_ROW = re.compile(r"[ \t>]*+\|")
# A long line is cut after sentences, or else after words.
_BREAKS = (re.compile(r"(?<=[.!?] )|(?<=[。！？])"), re.compile(r"(?<= )"))


def tokens_in(text: str) -> int:
    """An estimate that needs no model's tokenizer."""
    return -(-_bytes(text) // BYTES_PER_TOKEN)


def passages(blocks: Sequence[str], size: int) -> Iterator[str]:
    """Joins blocks into passages of at most `size` tokens. Only a longer block is cut."""
    room = size * BYTES_PER_TOKEN
    run: list[Iterable[str]] = []
    for place, block in enumerate(blocks, 1):
        run.append(_pieces(block, room))
        if place == len(blocks) or _ends_passage(block, blocks[place], room):
            for text in _joined(run, "\n\n", room):
                # Away from its list, what is indented so far would read as code.
                yield textwrap.dedent(text) if text.startswith("    ") else text
            run = []


def _bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def _ends_passage(block: str, following: str, room: int) -> bool:
    """The longer a block, the likelier. Code stays with the words that introduce it."""
    if _leads_in(block) or fence_of(following.partition("\n")[0]):
        return False
    return _hash(block) * room * _SPACING < _bytes(block)


def _leads_in(block: str) -> bool:
    """Whether a block belongs with the next, as a heading, a term or "For example:" does."""
    return "\n" not in block and (block.startswith("#") or block.endswith((":", "**", "`")))


def _hash(text: str) -> float:
    """From 0 to 1."""
    return zlib.crc32(text[:_HASHED].encode(errors="replace")) / 2**32


def _joined(wholes: Iterable[Iterable[str]], gap: str, room: int) -> Iterator[str]:
    """Packs the pieces of several wholes, but never joins two that were cut from one."""
    parts: list[str] = []
    for pieces in wholes:
        for number, piece in enumerate(pieces):
            if number:
                yield from _packed(parts, gap, room)
                parts = []
            parts.append(piece)
    yield from _packed(parts, gap, room)


def _packed(parts: Sequence[str], gap: str, room: int) -> Iterator[str]:
    """Joins parts, and halves what doesn't fit until it does."""
    ends = [0, *accumulate(_bytes(part) + len(gap) for part in parts)]

    def fits(start: int, end: int) -> bool:
        return end - start == 1 or ends[end] - ends[start] - len(gap) <= room

    @cache
    def rank(cut: int) -> tuple[bool, float]:
        return not _leads_in(parts[cut - 1]), _hash(parts[cut])

    spans = [(0, len(parts))] if parts else []
    while spans:
        start, end = spans.pop()
        if fits(start, end):
            yield gap.join(parts[start:end])
            continue
        cuts = range(start + 1, end)
        enough = [cut for cut in cuts if fits(start, cut) and fits(cut, end)]
        # Never near an end, which leaves scraps, and on sorted hashes takes quadratic time.
        margin = len(cuts) // _MARGIN
        choices = enough or cuts[margin : len(cuts) - margin]
        best = max(map(rank, choices))
        ties = [cut for cut in choices if rank(cut) == best]
        cut = ties[len(ties) // 2]
        spans += (cut, end), (start, cut)


def _pieces(block: str, room: int) -> Iterator[str]:
    """Cuts a block that is too long: between its lines, and else within them."""
    if _bytes(block) <= room:
        yield block
        return
    parts: list[Iterable[str]] = []
    for is_row, run in groupby(lines_and_code(block), lambda it: bool(_ROW.match(it[0]))):
        lines = list(run)
        if is_row and len(lines) > 2 and _TABLE_RULE.fullmatch(lines[1][0]):
            parts.append(_table_pieces([line for line, _ in lines], room))
        else:
            for line, is_code in lines:
                parts.append(_code_pieces(line, room) if is_code else _line_pieces(line, room))
    yield from _joined(parts, "\n", room)


def _table_pieces(rows: list[str], room: int) -> Iterator[str]:
    """Repeats the header over each piece, if a row leaves room for it."""
    header = f"{rows[0]}\n{rows[1]}\n"
    left = room - _bytes(header)
    if all(_bytes(row) > left for row in rows[2:]):
        yield from _line_pieces(rows[0], room)
    for piece in _packed(rows[2:], "\n", left):
        yield from [header + piece] if _bytes(piece) <= left else _line_pieces(piece, room)


def _code_pieces(code: str, room: int) -> Iterator[str]:
    """Gives each piece the block's fences."""
    if _bytes(code) <= room:
        yield code
        return
    opening, *lines = code.split("\n")
    fence = fence_of(opening)
    closing = lines.pop() if lines and closes(lines[-1], fence) else fence
    left = room - _bytes(f"{opening}\n\n{closing}")
    if left < room // 2:
        yield from (piece for line in code.split("\n") for piece in _line_pieces(line, room))
        return
    parts = (_line_pieces(line, left) for line in lines)
    yield from (f"{opening}\n{piece}\n{closing}" for piece in _joined(parts, "\n", left))


def _line_pieces(line: str, room: int, level: int = 0) -> Iterator[str]:
    if _bytes(line) <= room:
        yield line
    elif level < len(_BREAKS):
        parts = _BREAKS[level].split(line)
        yield from _packed(
            [it for part in parts for it in _line_pieces(part, room, level + 1)], "", room
        )
    else:
        step = room // max(map(_bytes, set(line)))
        yield from (line[start : start + step] for start in range(0, len(line), step))
