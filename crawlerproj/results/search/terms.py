"""Turns text in any script into the terms that are indexed and sought."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import regex
from snowballstemmer.english_stemmer import EnglishStemmer

# These scripts put no space between words or, in Korean, between a word and its particles.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[\w--{_UNSPACED}]"
WORD = regex.compile(
    rf"(?V1)[{_UNSPACED}&&\w]+|{_LETTER}+(?:['’.]{_LETTER}+)*(?:\+\+|#(?!{_LETTER}))?|\p{{So}}"
)
is_unspaced = regex.compile(_UNSPACED).match
# Accents, the vowel points of Hebrew and Arabic, and invisible characters such as soft hyphens.
_IGNORED = regex.compile(
    r"(?V1)[\u0300-\u036f[\p{Mn}&&[\u0591-\u06ed]]\u0640\p{Default_Ignorable_Code_Point}]"
)
_PLAIN = str.maketrans({"’": "'", "ʼ": "'", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i"})
_LIGATURES = str.maketrans({"æ": "ae", "œ": "oe"})
_JOINT = regex.compile(r"[._'+#]")
_LONGEST_TERM = 80
_LONG_RUN = 16  # Longer ones, such as Chinese sentences, seldom recur and would fill the cache.
_MOST_TERMS = 48  # Of a query.
_PART, _FILLER = 0.4, 0.1  # What a part of a name, and a word such as "how", count for in a query.
_FILLERS = """a about an and are as at be by can could did do does for from get how i if in into is
    it its me my of on or should that the their them there they this to was we what when where which
    who why will with would you your"""
_FILLER_WORDS = frozenset(_FILLERS.split())


def folded(text: str) -> str:
    """The text without case, accents or differences of width."""
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN | _LIGATURES)


def terms_in(text: str) -> Counter[str]:
    """How often each term occurs in a text."""
    runs = text.split()
    terms = (_cached_terms(run) if len(run) < _LONG_RUN else _terms_of_run(run) for run in runs)
    return Counter(chain.from_iterable(terms))


def query_terms(query: str) -> dict[str, float]:
    """The terms to seek, each with a weight. A whole word weighs 1, unless it is a filler."""
    weights: dict[str, float] = {}
    for word in WORD.findall(folded(query)):
        for term, weight in _weighted(word):
            weights[term] = max(weight, weights.get(term, 0))
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:_MOST_TERMS])


def main_terms(query: str) -> list[str]:
    """The terms that can find a passage. Words such as "the" do so only if there are no others."""
    weights = query_terms(query)
    return [term for term, weight in weights.items() if weight > _FILLER] or list(weights)


def required_words(query: str) -> dict[str, set[str]]:
    """The query's words but for its fillers, each with the terms of a text that has it."""
    main = set(main_terms(query))
    words = {
        word: {term for term, weight in _weighted(folded(word)) if weight != _PART} & main
        for word in WORD.findall(query)
    }
    return {word: terms for word, terms in words.items() if terms}


def _weighted(word: str) -> Iterator[tuple[str, float]]:
    if is_unspaced(word):
        yield from ((pair, 1) for pair in _pairs(word) or [word])
    else:
        yield _stem(word), _FILLER if word in _FILLER_WORDS else 1
        yield from ((_stem(part), _PART) for part in _parts(word))


def _terms_of_run(run: str) -> tuple[str, ...]:
    """The terms of what stands between two spaces."""
    terms: list[str] = []
    for word in WORD.findall(folded(run)):
        if is_unspaced(word):
            terms += (*word, *_pairs(word))
        else:
            terms += dict.fromkeys(map(_stem, (word, *_parts(word))))
    return tuple(terms)


_cached_terms = lru_cache(maxsize=50_000)(_terms_of_run)


def _pairs(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(len(word) - 1)]


def _parts(word: str) -> list[str]:
    """Of `object.__init__`: `object`, `__init__` and `init`."""
    if word.isalnum():
        return []
    parts = dict.fromkeys((*word.split("."), *_JOINT.split(word)))
    return [part for part in parts if len(part) > 1 and part != word]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    word = word.removesuffix("'s")[:_LONGEST_TERM]
    # A stemmer has state, so threads can't share one.
    return str(EnglishStemmer().stemWord(word)) if word.isascii() and word.isalpha() else word
