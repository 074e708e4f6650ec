"""Splits one section's blocks into passages, at places that an edit elsewhere doesn't move.

Filling each passage in turn would shift every later boundary when a paragraph grows. Here a hash
of its first words ranks each block, and what is too long is cut before its best-ranked block.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from crawlerproj.formats.blocks import closes, fence_of, lines_and_code

BYTES_PER_TOKEN = 4
_RANKED_BY = 32  # Characters at a block's start.
_TABLE_RULE = re.compile(r"[ \t>]*+\|(?: *+:?-++:? *+\|)++\s*+")
_ROW = re.compile(r"[ \t>]*+\|")
# After each of these in turn: a sentence, a word, a character.
_BREAKS = (re.compile(r"(?<=[.!?] )|(?<=[。！？])"), re.compile(r"(?<= )"))


def tokens_in(text: str) -> int:
    """An estimate that needs no model's tokenizer."""
    return -(-_bytes(text) // BYTES_PER_TOKEN)


def passages(blocks: Sequence[str], size: int) -> Iterator[str]:
    """Joins blocks into passages of at most `size` tokens. Only a longer block is cut."""
    room = size * BYTES_PER_TOKEN
    return _packed([piece for block in blocks for piece in _pieces(block, room)], "\n\n", room)


def _bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def _packed(parts: Sequence[str], gap: str, room: int) -> Iterator[str]:
    ends = [0, *accumulate(_bytes(part) + len(gap) for part in parts)]
    ranks = _ranks(parts) if ends[-1] - len(gap) > room else []
    spans = [(0, len(parts))] if parts else []
    while spans:
        start, end = spans.pop()
        if end - start == 1 or ends[end] - ends[start] - len(gap) <= room:
            yield gap.join(parts[start:end])
        else:
            best = max(ranks[start + 1 : end])
            ties = [place for place in range(start + 1, end) if ranks[place] == best]
            cut = ties[len(ties) // 2]
            spans += (cut, end), (start, cut)


def _ranks(parts: Sequence[str]) -> list[int]:
    """How good a place the start of each part is for a cut."""
    return [zlib.crc32(part[:_RANKED_BY].encode(errors="replace")) for part in parts]


def _pieces(block: str, room: int) -> Iterator[str]:
    """Cuts a block that is too long: between its lines, and else within them."""
    if _bytes(block) <= room:
        yield block
        return
    parts: list[str] = []
    for is_row, run in groupby(lines_and_code(block), lambda it: bool(_ROW.match(it[0]))):
        lines = list(run)
        if is_row and len(lines) > 2 and _TABLE_RULE.fullmatch(lines[1][0]):
            parts += _table_pieces([line for line, _ in lines], room)
        else:
            for line, is_code in lines:
                parts += _code_pieces(line, room) if is_code else _line_pieces(line, room)
    yield from _packed(parts, "\n", room)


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
    parts = [piece for line in lines for piece in _line_pieces(line, left)]
    yield from (f"{opening}\n{piece}\n{closing}" for piece in _packed(parts, "\n", left))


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
