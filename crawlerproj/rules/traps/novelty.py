"""Whether a page gives the crawl anything that it doesn't have."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import compress, count, islice
from urllib.parse import unquote_plus

from crawlerproj.records import Gist
from crawlerproj.rules.traps.phrases import (
    PHRASE,
    Memory,
    has_digit,
    mark,
    masked,
    phrase_marks,
    tokens_of,
)
from crawlerproj.rules.traps.state import Site, Template, marks

# A page's cost is bounded by sampling: its lines by their marks, which agree between pages.
_MOST_LINES = 384
_MOST_TOKENS = 384
_TOKENS_OF_A_LONG_PAGE = 96  # It can't be remembered whole, and so many tell new from old.
_MOST_COMPARED_CHARACTERS = 20_000
_LONG_LINE = 600
_CHARACTERS_A_TOKEN = 6
_MOST_STAMPS = 3
_MOST_FRAME_IMAGES = 64
_STAMP_LINES = 12  # From each end of a page.
_ENOUGH_PHRASES = 16
_SENTENCE = re.compile(r"\S.{0,600}?(?:[.!?;](?=\s)|[。！？]|$)|\S.{0,600}")

_TITLE, _IMAGE, _PAGE, _FILE = range(1, 5)


class Novelty(StrEnum):
    NEW = "new"
    THIN = "thin"  # Little of its own, but no proof against it.
    COPY = "copy"
    DEAD = "dead"


@dataclass(slots=True)
class Finding:
    novelty: Novelty
    wordless: bool = False
    fresh: float = 0  # Own phrases never seen before.
    same: int = 0  # The mark of the whole page.


@dataclass(slots=True)
class _Own:
    """A page's phrases, less its template's boilerplate and its echoes of its URL and title."""

    fresh: float = 0
    fresh_with_digits: float = 0
    known: float = 0
    unseen: set[int] = field(default_factory=set)
    all_marks: set[int] = field(default_factory=set)  # Boilerplate included.


class Judge:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def file(self, key: str) -> Finding:
        """A download counts once by its name, since a looping path repeats the same files."""
        name = mark(key.rpartition("/")[2], _FILE)
        novelty = Novelty.DEAD if name in self._memory else Novelty.NEW
        self._memory.add([name])
        return Finding(novelty)

    def page(
        self, key: str, gist: Gist, site: Site, template: Template, *, remember: bool = True
    ) -> Finding:
        memory = self._memory
        stamps = _stamps(gist.lines, site)
        url_tokens = set(tokens_of(unquote_plus(key.split("/", 3)[3])))
        echoes = url_tokens.union(tokens_of(gist.title))
        boilerplate = set(site.text if template.first_title is None else template.boilerplate)
        own = self._own([line for line in gist.lines if line not in stamps], boilerplate, echoes)

        title, bare_title = mark(gist.title, _TITLE), mark(masked(gist.title), _TITLE)
        # A logo with a relative `src` would be another image under every path.
        images = {src: url for src, url in gist.images.items() if mark(src) not in site.images}
        new_images = memory.unseen(mark(url, _IMAGE) for url in images.values())
        has_news = own.fresh > 0 and 3 * own.fresh >= own.known
        same = _page_marks(gist.text, images, stamps, own, None if has_news else echoes)

        wordless = not new_images and 4 * own.fresh_with_digits >= 3 * own.fresh
        version = "?" in key and title in memory and own.known >= max(_ENOUGH_PHRASES, own.fresh)
        named = bare_title not in memory
        if len(memory.unseen(same)) < len(set(same)):
            novelty = Novelty.THIN if named else Novelty.COPY
        elif version and wordless:
            novelty = Novelty.COPY
        elif new_images or has_news or (named and _tells(gist.title, url_tokens, template)):
            novelty = Novelty.NEW
        else:
            novelty = Novelty.COPY if version else Novelty.THIN

        if remember:
            memory.add((*own.unseen, *new_images, *same, title, bare_title))
            _learn(gist, own, site, template)
        return Finding(novelty, wordless, own.fresh, same[0])

    def _own(self, lines: list[str], boilerplate: set[int], echoes: set[str]) -> _Own:
        by_mark = {mark(line): line for line in _short(lines)}
        own = _Own(all_marks=boilerplate.intersection(by_mark))
        sample = sorted(by_mark.keys() - boilerplate)[:_MOST_LINES]
        own.all_marks.update(sample)
        own.unseen = self._memory.unseen(sample)
        new_characters = sum(len(by_mark[line_mark]) for line_mark in own.unseen)
        is_long = new_characters > _MOST_TOKENS * _CHARACTERS_A_TOKEN
        room = _TOKENS_OF_A_LONG_PAGE if is_long else _MOST_TOKENS
        read, read_characters = _Own(), 0
        for line_mark in sample:
            line = by_mark[line_mark]
            if line_mark not in own.unseen:
                own.known += max(1, len(line) // _CHARACTERS_A_TOKEN - (PHRASE - 1))
            elif room > 0:
                room -= self._read(line, boilerplate, echoes, read)
                read_characters += len(line)
        scale = new_characters / (read_characters or 1)
        own.fresh, own.fresh_with_digits = read.fresh * scale, read.fresh_with_digits * scale
        own.known += read.known * scale
        own.unseen |= read.unseen
        own.all_marks |= read.all_marks
        return own

    def _read(self, line: str, boilerplate: set[int], echoes: set[str], own: _Own) -> int:
        """Adds a never-seen line's phrases to `own`, and gives its length in tokens."""
        tokens = tokens_of(line)
        phrases = phrase_marks(tokens)
        own.all_marks.update(phrases)
        candidates = set(phrases) - boilerplate
        unseen = self._memory.unseen(candidates)
        own.known += len(candidates) - len(unseen)
        own.unseen |= unseen
        if unseen:
            if not echoes.isdisjoint(tokens):
                unseen = unseen - _holding(phrases, map(echoes.__contains__, tokens))
            own.fresh += len(unseen)
            if has_digit(line):
                numbers = _holding(phrases, map(bool, map(has_digit, tokens)))
                own.fresh_with_digits += len(unseen & numbers)
        return len(tokens)


def _holding(phrases: list[int], flags: Iterable[bool]) -> set[int]:
    """The phrases that hold a flagged token."""
    held: set[int] = set()
    for at in compress(count(), flags):
        held.update(phrases[max(0, at - PHRASE + 1) : at + 1])
    return held


def _short(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if len(line) <= _LONG_LINE:
            yield line
        else:
            yield from _SENTENCE.findall(line)


def _stamp_marks(lines: list[str]) -> dict[str, int]:
    edges = (*lines[:_STAMP_LINES], *lines[-_STAMP_LINES:])
    numbered = (line for line in edges if len(line) <= _LONG_LINE and has_digit(line))
    return {line: mark(masked(line)) for line in numbered}


def _stamps(lines: list[str], site: Site) -> set[str]:
    """Lines such as a clock, which differ from one of the seed's in their digits alone."""
    if not site.stamps:
        return set()
    stamps = {line for line, shape in _stamp_marks(lines).items() if shape in site.stamps}
    return stamps if len(stamps) <= _MOST_STAMPS else set()  # So many are the page's data.


def _page_marks(
    text: str, images: dict[str, str], stamps: set[str], own: _Own, echoes: set[str] | None
) -> list[int]:
    """Pages that share one of these marks are the same."""
    for stamp in stamps:
        text = text.replace(stamp, "")
    # A long text with the same `src` is one page under two paths, whatever `src` resolves to.
    long = own.fresh + own.known >= _ENOUGH_PHRASES
    sources = "\n".join(images if long else images.values())
    texts = [text]
    if echoes is not None and len(text) <= _MOST_COMPARED_CHARACTERS:
        texts.append(" ".join(token for token in tokens_of(text) if token not in echoes))
    return [mark(version + sources, _PAGE) for version in texts]


def _tells(title: str, url_tokens: set[str], template: Template) -> bool:
    """Whether a title has a word that is neither its URL's nor its template's: a caption."""
    given = url_tokens.union(tokens_of(template.first_title or ""))
    return any(token.isalpha() and token not in given for token in tokens_of(title))


def _learn(gist: Gist, own: _Own, site: Site, template: Template) -> None:
    if not site.seen:
        site.seen, site.text = True, marks(own.all_marks)
        stamps = _stamp_marks(gist.lines)
        site.stamps = marks(shape for line, shape in stamps.items() if _has_two_words(line))
        site.images = marks(map(mark, islice(gist.images, _MOST_FRAME_IMAGES)))
        site.links = marks(map(mark, gist.links[:_MOST_LINES]))
    if template.first_title is None:
        template.first_title, template.boilerplate = gist.title[:200], marks(own.all_marks)
    elif not template.boilerplate_is_known and gist.title[:200] != template.first_title:
        template.boilerplate = marks(own.all_marks.intersection(template.boilerplate))
        template.boilerplate_is_known = True


def _has_two_words(line: str) -> bool:
    return sum(map(str.isalpha, tokens_of(line))) >= 2
