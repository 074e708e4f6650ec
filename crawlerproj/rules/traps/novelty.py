"""Whether a page gives the crawl anything that it doesn't have."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import filterfalse, islice

from crawlerproj.records import VisibleContent
from crawlerproj.rules.traps.phrases import (
    PHRASE,
    Memory,
    echoes_of,
    has_digit,
    holding,
    line_marks,
    mark,
    masked,
    phrase_marks,
    short_lines,
    tokens_of,
    url_tokens,
)
from crawlerproj.rules.traps.state import Site, Template, marks
from crawlerproj.rules.traps.volatile_lines import learn_stamps, stamps_in

# A page's cost is bounded by sampling: its lines by their marks, which agree between pages.
_MOST_LINES = 384
_MOST_TOKENS = 384
_TOKENS_OF_A_LONG_PAGE = 96  # It can't be remembered whole, and so many tell new from old.
_MOST_COMPARED_CHARACTERS = 20_000
_CHARACTERS_A_TOKEN = 6
_MOST_FRAME_IMAGES = 64
_ENOUGH_PHRASES = 16

_TITLE, _IMAGE, _PAGE, _FILE, _MADE_UP, _CAPTION = range(1, 7)


class Novelty(StrEnum):
    NEW = "new"
    THIN = "thin"  # Little of its own, but no proof against it.
    COPY = "copy"
    DEAD = "dead"


@dataclass(slots=True)
class Finding:
    novelty: Novelty
    wordless: bool = False
    unsure: bool = False  # Not new, but what it shares with others may be a mere frame.
    news: set[int] = field(default_factory=set)
    captioned: bool = False  # Its title says something of its own.
    repeats: bool = False  # But for echoes of its URL, it has an earlier page's title and text.


@dataclass(slots=True)
class _Own:
    """A page's phrases, less its template's boilerplate and its echoes of its URL and title."""

    fresh: float = 0
    fresh_with_digits: float = 0
    known: float = 0
    unseen: set[int] = field(default_factory=set)
    news: set[int] = field(default_factory=set)  # The fresh phrases that were read.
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

    def made_up(self, key: str, visible: VisibleContent, site: Site, template: Template) -> int:
        """The new phrases in the answer to a probe. 0 if they are mostly another answer's.

        So a "no such page" that quotes the URL is no new page, however long.
        """
        linked = replace(visible, lines=visible.text.splitlines())  # A maze may be all links.
        news = self._own_of(key, linked, site, template)[0].news
        unshared = len(self._memory.take(hash((phrase, template.id, _MADE_UP)) for phrase in news))
        return unshared if 2 * unshared >= len(news) else 0

    def page(self, key: str, visible: VisibleContent, site: Site, template: Template) -> Finding:
        memory = self._memory
        own, stamps, echoes = self._own_of(key, visible, site, template)

        title, bare_title = mark(visible.title, _TITLE), mark(masked(visible.title), _TITLE)
        # A logo with a relative `src` would be another image under every path.
        images = {src: url for src, url in visible.images.items() if mark(src) not in site.images}
        new_images = memory.unseen(mark(url, _IMAGE) for url in images.values())
        has_news = own.fresh > 0 and 3 * own.fresh >= own.known
        same = _page_marks(visible.text, images, stamps, own, None if has_news else echoes)

        named = bare_title not in memory
        caption = _caption(visible.title, key, template) if named else []
        captioned = bool(memory.unseen(caption))
        wordless = not (new_images or captioned) and 4 * own.fresh_with_digits >= 3 * own.fresh
        version = "?" in key and title in memory and own.known >= max(_ENOUGH_PHRASES, own.fresh)
        finding = Finding(Novelty.COPY, wordless, news=own.news, captioned=captioned)
        if len(memory.unseen(same)) < len(set(same)):
            finding.novelty = Novelty.THIN if named else Novelty.COPY
            finding.unsure, finding.repeats = same[0] not in memory, not named
        elif (new_images or has_news or captioned) and not (version and wordless):
            finding.novelty = Novelty.NEW
        elif version:
            # A title that the whole template has doesn't make its pages versions of each other.
            finding.unsure = not template.boilerplate_is_known
        else:
            finding.novelty, finding.unsure = Novelty.THIN, True

        memory.add((*own.unseen, *new_images, *same, *caption, title, bare_title))
        _learn(visible, own, site, template)
        return finding

    def _own_of(
        self, key: str, visible: VisibleContent, site: Site, template: Template
    ) -> tuple[_Own, set[str], set[str]]:
        """With the stamps and the echoes that were left out."""
        stamps, echoes = stamps_in(visible.lines, site, template), echoes_of(key, visible.title)
        boilerplate = set(site.text if template.first_title is None else template.boilerplate)
        lines = [line for line in visible.lines if line not in stamps] if stamps else visible.lines
        return self._own(lines, boilerplate, echoes), stamps, echoes

    def _own(self, lines: list[str], boilerplate: set[int], echoes: set[str]) -> _Own:
        lines = short_lines(lines)
        by_mark = dict(zip(line_marks(lines), lines, strict=True))
        own = _Own(all_marks=boilerplate.intersection(by_mark))
        sample = sorted(by_mark.keys() - boilerplate)[:_MOST_LINES]
        own.all_marks.update(sample)
        own.unseen = self._memory.unseen(sample)
        new_characters = sum(map(len, map(by_mark.__getitem__, own.unseen)))
        is_long = new_characters > _MOST_TOKENS * _CHARACTERS_A_TOKEN
        room = _TOKENS_OF_A_LONG_PAGE if is_long else _MOST_TOKENS
        read, read_characters = _Own(), 0
        for line_mark in filterfalse(own.unseen.__contains__, sample):
            own.known += max(1, len(by_mark[line_mark]) // _CHARACTERS_A_TOKEN - (PHRASE - 1))
        for line_mark in filter(own.unseen.__contains__, sample):
            room -= self._read(by_mark[line_mark], boilerplate, echoes, read)
            read_characters += len(by_mark[line_mark])
            if room <= 0:
                break
        scale = new_characters / (read_characters or 1)
        own.fresh, own.fresh_with_digits = read.fresh * scale, read.fresh_with_digits * scale
        own.known += read.known * scale
        own.unseen |= read.unseen
        own.news = read.news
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
                unseen = unseen - holding(phrases, map(echoes.__contains__, tokens))
            own.fresh += len(unseen)
            own.news |= unseen
            if has_digit(line):
                numbers = holding(phrases, map(bool, map(has_digit, tokens)))
                own.fresh_with_digits += len(unseen & numbers)
        return len(tokens)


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


def _caption(title: str, key: str, template: Template) -> list[int]:
    """The mark of a title's words less its URL's, unless the template's first title has them all.

    So "Index of /a/b" is a caption once, not once for each path.
    """
    in_url = url_tokens(key)
    words = [token for token in tokens_of(title) if token.isalpha() and token not in in_url]
    if set(words) <= set(tokens_of(template.first_title or "")):
        return []
    return [mark(" ".join(words), _CAPTION)]


def _learn(visible: VisibleContent, own: _Own, site: Site, template: Template) -> None:
    if template.first_title is None:
        learn_stamps(visible.lines, site, template)
    if not site.seen:
        site.seen, site.text = True, marks(own.all_marks)
        site.images = marks(map(mark, islice(visible.images, _MOST_FRAME_IMAGES)))
        site.links = marks(map(mark, visible.links[:_MOST_LINES]))
    if template.first_title is None:
        template.first_title, template.boilerplate = visible.title[:200], marks(own.all_marks)
    elif not template.boilerplate_is_known and visible.title[:200] != template.first_title:
        template.boilerplate = marks(own.all_marks.intersection(template.boilerplate))
        template.boilerplate_is_known = True
