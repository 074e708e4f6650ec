"""Filler text whose word frequencies fall off as a language's do."""

from itertools import accumulate
from random import Random

COMMON = "the of and to a in is for that with on as by at from or this are be not it which"
SYLLABLES = [start + vowel for start in "bcdfghlmnprstvw" for vowel in ("a", "e", "i", "or", "un")]
RARE = Random(0).sample([first + second for first in SYLLABLES for second in SYLLABLES], 4000)
WORDS = COMMON.split() + RARE
WEIGHTS = list(accumulate(1 / (rank + 3) for rank in range(len(WORDS))))


def sentence(chance: Random) -> str:
    words = chance.choices(WORDS, cum_weights=WEIGHTS, k=chance.randint(8, 20))
    return " ".join(words).capitalize() + "."


def paragraphs(chance: Random, count: int) -> str:
    return "".join(
        f"<p>{' '.join(sentence(chance) for _ in range(chance.randint(2, 4)))}</p>"
        for _ in range(count)
    )


def names(chance: Random, count: int) -> list[str]:
    return [word.capitalize() for word in chance.sample(RARE, count)]


def heading(chance: Random) -> str:
    return " ".join(names(chance, 3)).capitalize()
