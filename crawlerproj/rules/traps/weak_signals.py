"""Signs that a page which is not new is still worth its request.

An honest site has an end to each.
"""

from crawlerproj.records import VisibleContent
from crawlerproj.rules.traps.phrases import (
    SeenHashes,
    echoes_of,
    has_digit,
    phrase_hashes,
    phrases_containing,
    short_lines,
    text_hash,
    tokens_of,
)

_MOST_TOKENS = 2000
_MOST_LINKS = 1000
_LINE, _PHRASE, _NEW_PAGE, _LISTED = range(11, 15)  # Apart from the hashes that decide what is new.


class WeakNoveltySignals:
    def __init__(self, memory: SeenHashes) -> None:
        self._memory = memory

    def note_new(self, url: str) -> None:
        self._memory.add([text_hash(url, _NEW_PAGE)])

    def lists_more(self, visible: VisibleContent, branch: str) -> bool:
        """Whether a page is the first of its branch to link to some new page, however found."""
        new_pages = (
            url for url in visible.links[:_MOST_LINKS] if text_hash(url, _NEW_PAGE) in self._memory
        )
        return bool(self._memory.take(text_hash(f"{branch} {url}", _LISTED) for url in new_pages))

    def has_words(self, key: str, visible: VisibleContent, new_phrases: set[int]) -> bool:
        """Whether a page's unfamiliar lines, links' text included, are a quarter new.

        `new_phrases` are the phrases that this very page has put into the memory. Those with a
        number or an echo don't count, since an empty calendar has no end of them.
        """
        memory, echoes = self._memory, echoes_of(key, visible.title)
        tokens_left, fresh, known = _MOST_TOKENS, 0, 0
        for line in short_lines(visible.text.splitlines()):
            if tokens_left > 0 and memory.take([text_hash(line, _LINE)]):
                tokens = tokens_of(line)
                tokens_left -= len(tokens)
                phrases = phrase_hashes(tokens)
                cheap = phrases_containing(
                    phrases, (t in echoes or bool(has_digit(t)) for t in tokens)
                )
                wordy = set(phrases) - cheap
                unseen = memory.unseen(wordy) | (wordy & new_phrases)
                count = len(memory.take(hash((phrase, _PHRASE)) for phrase in unseen))
                fresh, known = fresh + count, known + len(wordy) - count
        return fresh > 0 and 3 * fresh >= known
