"""What speaks for a page that is not new. An honest site has an end to each, so it is free."""

from crawlerproj.records import VisibleContent
from crawlerproj.rules.traps.phrases import (
    Memory,
    echoes_of,
    has_digit,
    holding,
    mark,
    phrase_marks,
    short_lines,
    tokens_of,
)

_MOST_TOKENS = 2000
_MOST_LINKS = 1000
_LINE, _PHRASE, _FRUIT, _LISTED = range(11, 15)  # Apart from the marks that decide what is new.


class WeakNoveltySignals:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def note_new(self, url: str) -> None:
        self._memory.add([mark(url, _FRUIT)])

    def lists_more(self, visible: VisibleContent, branch: str) -> bool:
        """Whether it is the first of its branch to link to some new page, whoever found that."""
        fruit = (url for url in visible.links[:_MOST_LINKS] if mark(url, _FRUIT) in self._memory)
        return bool(self._memory.take(mark(f"{branch} {url}", _LISTED) for url in fruit))

    def has_words(self, key: str, visible: VisibleContent, news: set[int]) -> bool:
        """Whether its unfamiliar lines, links' text included, are a quarter new.

        `news` are the phrases that this very page has put into the memory. Those with a number
        or an echo don't count, since an empty calendar has no end of them.
        """
        memory, echoes = self._memory, echoes_of(key, visible.title)
        room, fresh, known = _MOST_TOKENS, 0, 0
        for line in short_lines(visible.text.splitlines()):
            if room > 0 and memory.take([mark(line, _LINE)]):
                tokens = tokens_of(line)
                room -= len(tokens)
                phrases = phrase_marks(tokens)
                cheap = holding(phrases, (t in echoes or bool(has_digit(t)) for t in tokens))
                wordy = set(phrases) - cheap
                unseen = memory.unseen(wordy) | (wordy & news)
                count = len(memory.take(hash((phrase, _PHRASE)) for phrase in unseen))
                fresh, known = fresh + count, known + len(wordy) - count
        return fresh > 0 and 3 * fresh >= known
