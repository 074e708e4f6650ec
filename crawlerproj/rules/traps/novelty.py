"""Whether a page gives the crawl anything that it doesn't have."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import filterfalse, islice

from crawlerproj.records import VisibleContent
from crawlerproj.rules.traps.phrases import (
    PHRASE,
    SeenHashes,
    echoes_of,
    has_digit,
    line_hashes,
    masked,
    phrase_hashes,
    phrases_containing,
    short_lines,
    text_hash,
    tokens_of,
    url_tokens,
)
from crawlerproj.rules.traps.state import Site, Template, hashes
from crawlerproj.rules.traps.volatile_lines import learn_volatile_lines, volatile_lines_in

# A page's cost is bounded by sampling: its lines by their hashes, which agree between pages.
_MOST_LINES = 384
_MOST_TOKENS = 384
_TOKENS_OF_A_LONG_PAGE = 96  # It can't be remembered whole, and so many tell new from old.
_MOST_COMPARED_CHARACTERS = 20_000
_CHARACTERS_A_TOKEN = 6
_PLAINLY_NEW = 1000  # Characters in unseen lines.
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
    """How new a page is, with the details that can overrule that."""

    novelty: Novelty
    wordless: bool = False
    unsure: bool = False  # Not new, but what it shares with others may be a mere frame.
    new_phrases: set[int] = field(default_factory=set)
    captioned: bool = False  # Its title says something of its own.
    repeats: bool = False  # But for echoes of its URL, it has an earlier page's title and text.


@dataclass(slots=True)
class _OwnText:
    """A page's phrases, less its template's boilerplate and its echoes of its URL and title."""

    fresh: float = 0
    fresh_with_digits: float = 0
    known: float = 0
    unseen: set[int] = field(default_factory=set)
    new_phrases: set[int] = field(default_factory=set)  # The fresh phrases that were read.
    all_hashes: set[int] = field(default_factory=set)  # Boilerplate included.


class NoveltyJudge:
    """Compares each page with the hashes of all earlier ones, and remembers it."""

    def __init__(self, memory: SeenHashes) -> None:
        self._memory = memory

    def file(self, key: str) -> Finding:
        """Judges a download by its name alone, since a looping path repeats the same files."""
        name = text_hash(key.rpartition("/")[2], _FILE)
        novelty = Novelty.DEAD if name in self._memory else Novelty.NEW
        self._memory.add([name])
        return Finding(novelty)

    def document(self, text: str) -> Finding:
        """Judges a document by its whole text, since forms and reports differ in a few figures."""
        return Finding(Novelty.NEW if self._memory.take([text_hash(text, _FILE)]) else Novelty.COPY)

    def made_up(self, key: str, visible: VisibleContent, site: Site, template: Template) -> int:
        """The new phrases in the answer to a probe. 0 if they are mostly another answer's.

        So a "no such page" that quotes the URL is no new page, however long.
        """
        linked = replace(visible, lines=visible.text.splitlines())  # A maze may be all links.
        new_phrases = self._own_of(key, linked, site, template)[0].new_phrases
        unshared = len(
            self._memory.take(hash((phrase, template.id, _MADE_UP)) for phrase in new_phrases)
        )
        return unshared if 2 * unshared >= len(new_phrases) else 0

    def page(self, key: str, visible: VisibleContent, site: Site, template: Template) -> Finding:
        memory = self._memory
        title, bare_title = (
            text_hash(visible.title, _TITLE),
            text_hash(masked(visible.title), _TITLE),
        )
        named = bare_title not in memory
        caption = _caption(visible.title, key, template) if named else []
        captioned = bool(memory.unseen(caption))
        skims = captioned and template.boilerplate_is_known
        own, volatile, echoes = self._own_of(key, visible, site, template, skims=skims)

        # A logo with a relative `src` would be another image under every path.
        images = {
            src: url for src, url in visible.images.items() if text_hash(src) not in site.images
        }
        new_images = memory.unseen(text_hash(url, _IMAGE) for url in images.values())
        has_new_text = own.fresh > 0 and 3 * own.fresh >= own.known
        same = _page_hashes(visible.text, images, volatile, own, None if has_new_text else echoes)

        wordless = not (new_images or captioned) and 4 * own.fresh_with_digits >= 3 * own.fresh
        version = "?" in key and title in memory and own.known >= max(_ENOUGH_PHRASES, own.fresh)
        finding = Finding(Novelty.COPY, wordless, new_phrases=own.new_phrases, captioned=captioned)
        if len(memory.unseen(same)) < len(set(same)):
            finding.novelty = Novelty.THIN if named else Novelty.COPY
            finding.unsure, finding.repeats = same[0] not in memory, not named
        elif (new_images or has_new_text or captioned) and not (version and wordless):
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
        self,
        key: str,
        visible: VisibleContent,
        site: Site,
        template: Template,
        *,
        skims: bool = False,
    ) -> tuple[_OwnText, set[str], set[str]]:
        """Returns a page's own text, and the volatile lines and echoes that were left out of it."""
        volatile, echoes = (
            volatile_lines_in(visible.lines, site, template),
            echoes_of(key, visible.title),
        )
        boilerplate = set(site.text if template.first_title is None else template.boilerplate)
        lines = (
            [line for line in visible.lines if line not in volatile] if volatile else visible.lines
        )
        return self._own(lines, boilerplate, echoes, skims), volatile, echoes

    def _own(
        self, lines: list[str], boilerplate: set[int], echoes: set[str], skims: bool
    ) -> _OwnText:
        """Measures a page's own text. With `skims`, much new text is not cut into phrases."""
        lines = short_lines(lines)
        by_hash = dict(zip(line_hashes(lines), lines, strict=True))
        own = _OwnText(all_hashes=boilerplate.intersection(by_hash))
        sample = sorted(by_hash.keys() - boilerplate)[:_MOST_LINES]
        own.all_hashes.update(sample)
        own.unseen = self._memory.unseen(sample)
        new_characters = sum(map(len, map(by_hash.__getitem__, own.unseen)))
        if skims and new_characters > _PLAINLY_NEW:  # Its title makes it new in any case.
            own.fresh = new_characters / _CHARACTERS_A_TOKEN
            return own
        is_long = new_characters > _MOST_TOKENS * _CHARACTERS_A_TOKEN
        tokens_left = _TOKENS_OF_A_LONG_PAGE if is_long else _MOST_TOKENS
        read, read_characters = _OwnText(), 0
        for line_hash in filterfalse(own.unseen.__contains__, sample):
            own.known += max(1, len(by_hash[line_hash]) // _CHARACTERS_A_TOKEN - (PHRASE - 1))
        for line_hash in filter(own.unseen.__contains__, sample):
            tokens_left -= self._read(by_hash[line_hash], boilerplate, echoes, read)
            read_characters += len(by_hash[line_hash])
            if tokens_left <= 0:
                break
        scale = new_characters / (read_characters or 1)
        own.fresh, own.fresh_with_digits = read.fresh * scale, read.fresh_with_digits * scale
        own.known += read.known * scale
        own.unseen |= read.unseen
        own.new_phrases = read.new_phrases
        own.all_hashes |= read.all_hashes
        return own

    def _read(self, line: str, boilerplate: set[int], echoes: set[str], own: _OwnText) -> int:
        """Adds a never-seen line's phrases to `own`, and gives its length in tokens."""
        tokens = tokens_of(line)
        phrases = phrase_hashes(tokens)
        own.all_hashes.update(phrases)
        candidates = set(phrases) - boilerplate
        unseen = self._memory.unseen(candidates)
        own.known += len(candidates) - len(unseen)
        own.unseen |= unseen
        if unseen:
            if not echoes.isdisjoint(tokens):
                unseen = unseen - phrases_containing(phrases, map(echoes.__contains__, tokens))
            own.fresh += len(unseen)
            own.new_phrases |= unseen
            if has_digit(line):
                numbers = phrases_containing(phrases, map(bool, map(has_digit, tokens)))
                own.fresh_with_digits += len(unseen & numbers)
        return len(tokens)


def _page_hashes(
    text: str, images: dict[str, str], volatile: set[str], own: _OwnText, echoes: set[str] | None
) -> list[int]:
    """Hashes a whole page. Two pages that share one of the hashes are the same."""
    for line in volatile:
        text = text.replace(line, "")
    # A long text with the same `src` is one page under two paths, whatever `src` resolves to.
    long = own.fresh + own.known >= _ENOUGH_PHRASES
    sources = "\n".join(images if long else images.values())
    texts = [text]
    if echoes is not None and len(text) <= _MOST_COMPARED_CHARACTERS:
        texts.append(" ".join(token for token in tokens_of(text) if token not in echoes))
    return [text_hash(version + sources, _PAGE) for version in texts]


def _caption(title: str, key: str, template: Template) -> list[int]:
    """Hashes a title's words less its URL's, unless the template's first title has them all.

    So "Index of /a/b" is a caption once, not once for each path.
    """
    in_url = url_tokens(key)
    words = [token for token in tokens_of(title) if token.isalpha() and token not in in_url]
    if set(words) <= set(tokens_of(template.first_title or "")):
        return []
    return [text_hash(" ".join(words), _CAPTION)]


def _learn(visible: VisibleContent, own: _OwnText, site: Site, template: Template) -> None:
    if template.first_title is None:
        learn_volatile_lines(visible.lines, site, template)
    if not site.seen:
        site.seen, site.text = True, hashes(own.all_hashes)
        site.images = hashes(map(text_hash, islice(visible.images, _MOST_FRAME_IMAGES)))
        site.links = hashes(map(text_hash, visible.links[:_MOST_LINES]))
    if template.first_title is None:
        template.first_title, template.boilerplate = visible.title[:200], hashes(own.all_hashes)
    elif not template.boilerplate_is_known and visible.title[:200] != template.first_title:
        template.boilerplate = hashes(own.all_hashes.intersection(template.boilerplate))
        template.boilerplate_is_known = True
