"""Text as hashes, and a memory of them that never grows. All hashes are the same in any process."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, repeat
from mmap import mmap
from urllib.parse import unquote_plus
from zlib import crc32

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han: scripts that put no space between words.
_UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)
# The vowel signs of Indic scripts are no letters to `\w`, though they stand inside words.
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]++|[\u0900-\u0963\u0966-\u0dff])++")
_ASCII_TOKENS_ONLY = bytes(c if chr(c).isalnum() else ord(" ") for c in range(256)).lower()
_WITH_DIGIT = re.compile(r"\b[^\W\d]*+\d\w*+")
_SENTENCE = re.compile(r"\S(?:[^.!?;。！？]++|[.!?;](?!\s))*+.?")
_CUT = re.compile(r"\S.{0,600}")
_SLOTS = 1 << 22
LONG_LINE = 600
PHRASE = 4  # Tokens.

has_digit = re.compile(r"\d").search


def tokens_of(text: str) -> list[str]:
    if text.isascii():
        return text.encode().translate(_ASCII_TOKENS_ONLY).decode().split()
    return _TOKEN.findall(text.lower())


def url_tokens(key: str) -> set[str]:
    return set(tokens_of(unquote_plus(key.split("/", 3)[3])))


def echoes_of(key: str, title: str) -> set[str]:
    """The words of a page's URL and title, which any generated page can repeat in its text."""
    return url_tokens(key).union(tokens_of(title))


def short_lines(lines: Iterable[str]) -> list[str]:
    short = []
    for line in lines:
        if len(line) <= LONG_LINE:
            short.append(line)
        else:
            for sentence in _SENTENCE.findall(line):
                short += _CUT.findall(sentence) if len(sentence) > LONG_LINE else (sentence,)
    return short


def masked(text: str) -> str:
    """The text less its numbers, dates and ids."""
    return _WITH_DIGIT.sub("#", text)


def text_hash(text: str, kind: int = 0) -> int:
    """Hashes a text. The same text has another hash for each `kind`."""
    return hash((crc32(text.encode(errors="replace")), len(text), kind))


def line_hashes(lines: Sequence[str]) -> Iterator[int]:
    """Hashes each line as `mark` does, with no call in Python."""
    encoded = map(str.encode, lines, repeat("utf-8"), repeat("replace"))
    return map(hash, zip(map(crc32, encoded), map(len, lines), repeat(0)))


def phrase_hashes(tokens: Sequence[str]) -> list[int]:
    """Hashes the phrase that starts at each token, or the whole line if it is shorter."""
    codes = list(map(crc32, map(str.encode, tokens)))
    if len(codes) < PHRASE:
        return [hash((*codes, 0, 0, 0, 0))] if codes else []
    return list(map(hash, zip(codes, codes[1:], codes[2:], codes[3:], strict=False)))


def phrases_containing(phrases: list[int], flags: Iterable[bool]) -> set[int]:
    """The phrases that hold a flagged token."""
    held: set[int] = set()
    for at in compress(count(), flags):
        held.update(phrases[max(0, at - PHRASE + 1) : at + 1])
    return held


class SeenHashes:
    """A set of hashes in 8 MiB, where a new hash may take an old one's place.

    So it forgets as the crawl grows. That only makes a page look new, which costs no page.
    """

    def __init__(self, saved: bytes = b"") -> None:
        # Mapped memory costs nothing until it is used, and most crawls never meet a view.
        self._slots = memoryview(bytearray(saved) if saved else mmap(-1, 2 * _SLOTS)).cast("H")

    def __contains__(self, value: int) -> bool:
        return self._slots[(value >> 20) & (_SLOTS - 1)] == (value & 0xFFFF or 1)

    def unseen(self, hashes: Iterable[int]) -> set[int]:
        slots, last = self._slots, _SLOTS - 1
        return {value for value in hashes if slots[(value >> 20) & last] != (value & 0xFFFF or 1)}

    def add(self, hashes: Iterable[int]) -> None:
        slots, last = self._slots, _SLOTS - 1
        for value in hashes:
            slots[(value >> 20) & last] = value & 0xFFFF or 1

    def take(self, hashes: Iterable[int]) -> set[int]:
        """Adds hashes, and gives those that were unseen."""
        unseen = self.unseen(hashes)
        self.add(unseen)
        return unseen

    def saved(self) -> memoryview:
        return self._slots.cast("B")
