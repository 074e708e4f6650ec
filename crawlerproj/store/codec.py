"""How records and bodies are kept in the ledger."""

from collections.abc import Collection, Mapping
from typing import Any

import orjson
import zstandard

from crawlerproj.errors import DamagedRecord
from crawlerproj.records import Fate, Outcome, Reason

_URLS_NAMED = 10


def to_json(record: Mapping[str, Any]) -> bytes:
    return orjson.dumps(record, default=_plain, option=orjson.OPT_NON_STR_KEYS)


def from_json(data: bytes | str) -> Any:
    """Parses JSON from the ledger. Raises `DamagedRecord` if it is not JSON."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        raise _damaged("a stored value is not JSON") from None


def damage_to(urls: Collection[str], outcome: str = "") -> DamagedRecord:
    """Makes the error that names damaged pages. `outcome` is a sentence on what was done anyway."""
    named = ", ".join(list(urls)[:_URLS_NAMED])
    more = f" and {len(urls) - _URLS_NAMED:,} more" * (len(urls) > _URLS_NAMED)
    return DamagedRecord(
        f"The ledger's copy of {named}{more} is damaged. {outcome}{' ' * bool(outcome)}"
        "To replace it, crawl again with `--cache off`."
    )


def to_fate(outcome: str, reason: str | None, detail: str, status: int | None) -> Fate:
    try:
        return Fate(Outcome(outcome), Reason(reason) if reason else None, detail, status)
    except ValueError:
        raise _damaged(f"a URL has the outcome {outcome!r} and the reason {reason!r}") from None


class Packer:
    """Compresses and decompresses with zstd. It reuses its contexts, so one thread at a time."""

    def __init__(self) -> None:
        self.pack = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
        self._decompress = zstandard.ZstdDecompressor().decompress

    def unpack(self, data: bytes) -> bytes:
        """Decompresses a value. Raises `DamagedRecord` if it is not as it was packed."""
        try:
            return self._decompress(data)
        # Damage may also change a value's type, or the size that its header declares.
        except (zstandard.ZstdError, TypeError, MemoryError, OverflowError):
            raise _damaged("a stored value can't be decompressed") from None


def _damaged(cause: str) -> DamagedRecord:
    return DamagedRecord(f"The ledger is damaged: {cause}. Crawl again with `fresh` (--fresh).")


def _plain(value: object) -> object:
    """Converts what a pipeline may add and JSON lacks, such as sets, decimals and nested items."""
    if isinstance(value, Mapping):
        return dict(value)
    return sorted(value, key=str) if isinstance(value, set | frozenset) else str(value)
