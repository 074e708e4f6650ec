"""Finds the collected pages that a page is compared with, to judge whether it is a view."""

from collections import OrderedDict
from collections.abc import Collection, Hashable, Iterable
from weakref import WeakSet

from crawlerproj.extract import saving
from crawlerproj.records import Outcome
from crawlerproj.rules.traps.contents import Content
from crawlerproj.rules.traps.phrases import SeenHashes
from crawlerproj.store.ledger import KnownRow, Ledger

_MOST_CHARACTERS = 2_000_000  # As phrases, a compared page takes some 30 times as many bytes.
_CHARACTERS_AN_ENTRY = 500
_MOST_NAMES = 20_000


class Relatives:
    """Keeps the latest pages in memory, and reads the others back from the ledger."""

    def __init__(self, ledger: Ledger, extraction: str) -> None:
        self._ledger, self._recipe = ledger, extraction
        self._contents: OrderedDict[str, Content] = OrderedDict()
        self._characters = 0
        self._keys: OrderedDict[int, str] = OrderedDict()
        self._phrases = SeenHashes()
        self._indexed: WeakSet[Content] = WeakSet()

    def add(self, content: Content) -> None:
        if content.key not in self._contents:
            self._contents[content.key] = content
            self._characters += _size(content)
        while self._characters > _MOST_CHARACTERS and len(self._contents) > 1:
            self._characters -= _size(self._contents.popitem(last=False)[1])

    def name(self, key: str, name: Hashable, *, replace: bool = False) -> None:
        """Makes a page the one that `named` gives for a title, a path or a group."""
        if replace or hash(name) not in self._keys:
            self._keys[hash(name)] = key
        if len(self._keys) > _MOST_NAMES:
            self._keys.popitem(last=False)

    def named(self, names: Iterable[Hashable]) -> list[str]:
        return [key for name in names if (key := self._keys.get(hash(name)))]

    def unseen(self, phrases: set[int]) -> set[int]:
        """The phrases that no page in memory has, now or whenever this was asked before."""
        for content in self._contents.values():
            if content not in self._indexed:
                self._indexed.add(content)
                self._phrases.add(content.phrases)
        return self._phrases.unseen(phrases)

    async def among(self, keys: Collection[str], rows: dict[str, KnownRow]) -> dict[str, Content]:
        """The content of each of these pages that was collected, in the order given."""
        found = {}
        stored = {}
        for key in keys:
            row = rows.get(key)
            # One that is still queued is on its way through the pipelines.
            if row is None or row.outcome not in (Outcome.COLLECTED, Outcome.QUEUED):
                continue
            if key in self._contents:
                self._contents.move_to_end(key)
                found[key] = self._contents[key]
            elif row.outcome == Outcome.COLLECTED:
                stored[row.id] = key
        if stored:
            readings = await self._ledger.cache.parsed_pages(stored, self._recipe)
            for page, (url, saved) in readings.items():
                parsed, key = saving.load(saved), stored[page]
                if parsed.main:
                    found[key] = Content(url, key, parsed.main, parsed.fingerprint)
                    self.add(found[key])
        return {key: found[key] for key in keys if key in found}


def _size(content: Content) -> int:
    return len(content.main.markdown) + _CHARACTERS_AN_ENTRY
