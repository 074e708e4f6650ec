"""How records and bodies are kept in the ledger."""

from collections.abc import Mapping
from typing import Any

import orjson
import zstandard

from crawlerproj.records import Fate, Outcome, Reason


def to_json(record: Mapping[str, Any]) -> bytes:
    return orjson.dumps(record, default=_plain, option=orjson.OPT_NON_STR_KEYS)


def to_fate(outcome: str, reason: str | None, detail: str, status: int | None) -> Fate:
    return Fate(Outcome(outcome), Reason(reason) if reason else None, detail, status)


class Packer:
    """Compresses and decompresses with zstd. It reuses its contexts, so one thread at a time."""

    def __init__(self) -> None:
        self.pack = zstandard.ZstdCompressor(level=1).compress
        self.unpack = zstandard.ZstdDecompressor().decompress


def _plain(value: object) -> object:
    """Converts what a pipeline may add and JSON lacks, such as sets, decimals and nested items."""
    if isinstance(value, Mapping):
        return dict(value)
    return sorted(value, key=str) if isinstance(value, set | frozenset) else str(value)
