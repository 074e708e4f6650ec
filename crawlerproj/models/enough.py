"""Whether a page says enough to be given a category."""

import re
import unicodedata

FEWEST_LETTERS = 80  # About 17 words of English.
_LETTERS_PER_WIDE_CHARACTER = 3  # A Chinese, Japanese or Korean character is a word or a syllable.
# A target stops at the next one's start, or a run of unclosed ones would take quadratic time.
_ADDRESS = re.compile(r"\]\((?:(?!\]\()[^)\s])*+\)|https?://[!-~]+")


def without_addresses(text: str) -> str:
    """Less its URLs and the targets of its Markdown links."""
    return _ADDRESS.sub(" ", text)


def has_enough_text(text: str) -> bool:
    """Letters are counted, since not every script has spaces. Addresses and figures are not."""
    letters = 0
    for character in without_addresses(text):
        if unicodedata.category(character)[0] in "LM":  # Indic and Thai vowels are marks.
            wide = unicodedata.east_asian_width(character) == "W"
            letters += _LETTERS_PER_WIDE_CHARACTER if wide else 1
            if letters >= FEWEST_LETTERS:
                return True
    return False
