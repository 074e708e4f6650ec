"""A site of any size, made page by page on request, so that it needs no disk and no memory."""

import random
import re
from dataclasses import dataclass

CHILDREN = 10
SECTIONS = ("guides", "reference", "news", "products", "support", "recipes", "events", "reviews")
SYLLABLES = [consonant + vowel for consonant in "bdfklmnprst" for vowel in "aeiou"]
WORDS = [first + second for first in SYLLABLES for second in SYLLABLES]


def path_of(number: int) -> str:
    return f"/{SECTIONS[number % len(SECTIONS)]}/article-{number}.html" if number else "/"


@dataclass(frozen=True)
class GeneratedSite:
    """A tree of small pages. As on a real site, most links lead to pages seen before."""

    size: int

    def read(self, path: str) -> bytes | None:
        digits = re.search(r"\d+", path)
        number = int(digits[0]) if digits else 0
        if number >= self.size or path != path_of(number):
            return None
        return self._page(number).encode()

    def _page(self, number: int) -> str:
        chance = random.Random(number)
        title = f"Article {number}: {' '.join(chance.choices(WORDS, k=3))}"
        paragraphs = "".join(f"<p>{' '.join(chance.choices(WORDS, k=60))}.</p>" for _ in range(4))
        children = range(number * CHILDREN + 1, (number + 1) * CHILDREN + 1)
        parent = max(number - 1, 0) // CHILDREN
        related = [chance.randrange(number + 1) for _ in range(4)]
        return (
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
            f"</head><body><nav>{self._links(*range(CHILDREN + 1))}</nav>"
            f"<main><h1>{title}</h1>{paragraphs}{self._links(*children)}</main>"
            f"<aside>{self._links(parent, number - 1, number + 1, *related)}</aside>"
            f"<footer>{self._links(0, 11, 12, 13)}</footer></body></html>"
        )

    def _links(self, *numbers: int) -> str:
        items = "".join(
            f'<li><a href="{path_of(number)}">Article {number}</a></li>'
            for number in numbers
            if 0 <= number < self.size
        )
        return f"<ul>{items}</ul>"
