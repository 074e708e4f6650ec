"""A page's main content as lines and phrases, to look for in other pages."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from crawlerproj.records import MainContent
from crawlerproj.rules.traps.addresses import without_hashes
from crawlerproj.rules.traps.phrases import phrase_hashes, tokens_of

PROSE = 8  # Tokens in a row, outside links.

_TARGET = r"\(<?((?:[^\s()<>\\]|\\.|\([^\s()]*+\))*+)>?(?: \"[^\"]*+\")?\)"
_IMAGE = re.compile(rf"!\[(?:[^\[\]\\]|\\.)*+\]{_TARGET}")
_LINK = re.compile(rf"\[((?:[^\[\]\\]|\\.)*+)\]{_TARGET}|<(https?://[^\s<>]*+)>")
_MARKUP = re.compile(r"^\s*(?:[0-9]+\. |`{3,}.*)|</?(?:br|su[bp])>")
_is_web_url = re.compile(r"https?://[^/]+/").match
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".svg")
_MOST_CHARACTERS = 1_000_000


class Line(NamedTuple):
    tokens: tuple[str, ...]  # With those of its links' labels.
    runs: list[list[str]]  # The tokens between its links, and within each cell of a table's row.
    links: list[str]
    images: list[str]
    is_row: bool  # Of a table.

    @property
    def leads_to_page(self) -> bool:
        """Whether it has a link, other than to a picture at its full size."""
        return not all(link.lower().endswith(_PICTURES) for link in self.links)

    @property
    def prose(self) -> set[int]:
        """The phrases of its runs that are long enough to be sentences."""
        wordy = (run for run in self.runs if sum(map(str.isalpha, run)) >= PROSE)
        return {phrase for run in wordy for phrase in phrase_hashes(run)}


class Content:
    """A page's main content in the forms by which pages are compared.

    Each form is made when first asked for, since most pages are never compared.
    """

    def __init__(self, url: str, key: str, main: MainContent, fingerprint: bytes | None) -> None:
        self.url, self.key, self.main, self.fingerprint = url, key, main, fingerprint

    @cached_property
    def title(self) -> tuple[str, ...]:
        return tuple(filter(without_hashes, tokens_of(self.main.title)))

    @cached_property
    def lines(self) -> list[Line]:
        lines = map(_line, self.main.markdown[:_MOST_CHARACTERS].splitlines())
        return [line for line in lines if line.tokens or line.images]

    @cached_property
    def texts(self) -> set[tuple[str, ...]]:
        return {line.tokens for line in self.lines}

    @cached_property
    def tokens(self) -> set[str]:
        return {token for text in self.texts for token in text}.union(self.title)

    @cached_property
    def phrases(self) -> set[int]:
        """The page's phrases, across lines too, as another may wrap or join them differently."""
        return set(phrase_hashes([token for line in self.lines for token in line.tokens]))

    @cached_property
    def prose(self) -> set[int]:
        return {phrase for line in self.lines for phrase in line.prose}

    @property
    def paragraphs(self) -> set[int]:
        """The page's prose outside tables."""
        return {phrase for line in self.lines if not line.is_row for phrase in line.prose}

    @cached_property
    def images(self) -> set[str]:
        return {image for line in self.lines for image in line.images}.union(self.main.media)

    def links(self) -> Iterator[str]:
        """The web addresses in it, in order."""
        found = (link for line in self.lines for link in line.links)
        return (link for link in found if _is_web_url(link))


def _line(text: str) -> Line:
    text = _MARKUP.sub(" ", text)
    images, links = [], []
    if "](" in text or "<http" in text:
        images = _IMAGE.findall(text)
        text = _IMAGE.sub(" ", text)
        links = [(target or bare).partition("#")[0] for _, target, bare in _LINK.findall(text)]
    whole, own = (_LINK.sub(r" \1 ", text), _LINK.sub("|", text)) if links else (text, text)
    runs = [tokens_of(html.unescape(part)) for part in own.split("|")]
    tokens = tuple(tokens_of(html.unescape(whole)))
    return Line(tokens, list(filter(None, runs)), links, images, text.startswith("|"))
