"""How values are spelt in a string, as flags and spider arguments give them."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
)
from pydantic_core import CoreSchema, core_schema

from crawlerproj.redaction import without_logins, without_url_logins

T = TypeVar("T")

# JSON and SQLite both hold this exactly, with room to double it.
_LARGEST_COUNT = 2**53
_BYTE_UNITS = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9}
_BYTE_UNITS |= {"kib": 2**10, "mib": 2**20, "gib": 2**30, "k": 2**10, "m": 2**20, "g": 2**30}
_JSON_ARRAY = re.compile(r"\[(?![0-9a-f]*:[0-9a-f:.]*\])", re.IGNORECASE)  # Not `[::1]`.
UNSENDABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


@dataclass(frozen=True)
class Spelling:
    """Marks a list or a map, and says how one is read from a string."""

    read: Callable[[str], object]

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._validate, handler(source))

    def _validate(self, value: object) -> object:
        if isinstance(value, set | frozenset):
            return sorted(value, key=str)
        return self.read(value) if isinstance(value, str) else value


def quoted(text: str) -> str:
    """`text` for a message: short, and less whatever may be a password."""
    return _short(without_logins(text))


def quoted_pattern(text: str) -> str:
    """Quotes a selector, a regex or a glob, in which only a URL's `@` marks a login."""
    return _short(without_url_logins(text))


def _short(text: str) -> str:
    shown = text if len(text) <= 100 else text[:97] + "..."
    return f"'{shown}'" if shown.isprintable() else repr(shown)


def from_json(text: str, example: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{error.msg} at character {error.pos + 1}"
        raise ValueError(f"not valid JSON ({where}); write it like {example}") from None


def list_of(split: Callable[[str], list[str]]) -> Spelling:
    def read(text: str) -> object:
        if _JSON_ARRAY.match(text.strip()):
            return from_json(text, '["a", "b"]')
        return [item.strip() for item in split(text) if item.strip()]

    return Spelling(read)


def map_of(split: Callable[[str], object]) -> Spelling:
    def read(text: str) -> object:
        text = text.strip()
        return from_json(text, '{"name": "value"}') if text.startswith("{") else split(text)

    return Spelling(read)


def split_pairs(items: list[str], mark: str, form: str) -> dict[str, str]:
    parts = [item.partition(mark) for item in items if item.strip()]
    if not all(found for _, found, _ in parts):
        raise ValueError(f"write {form}, or a JSON object")
    return {name.strip(): value.strip() for name, _, value in parts}


def unique(items: list[T]) -> list[T]:
    return list(dict.fromkeys(items))


def _not_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number, not true or false")
    return value


def blank_is_none(value: object) -> object:
    return None if isinstance(value, str) and not value.strip() else value


def word_is_none(value: object) -> object:
    return None if isinstance(value, str) and value.lower() in ("none", "null") else value


def lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def byte_count(value: object) -> object:
    if not isinstance(value, str):
        return value
    size = re.fullmatch(r"([0-9]{1,16}(?:\.[0-9]+)?)\s*([a-z]*)", value.strip().lower())
    if not size or size[2] not in _BYTE_UNITS or ("." in size[1] and _BYTE_UNITS[size[2]] == 1):
        raise ValueError(f"{quoted(value)} is not a size such as 500000, 5MB or 32MiB")
    return round(float(size[1]) * _BYTE_UNITS[size[2]])


def sendable_text(text: str) -> str:
    if UNSENDABLE.search(text):
        raise ValueError("holds a line break, a control character or bytes that are not text")
    return text


def expanded_path(path: Path) -> Path:
    sendable_text(str(path))
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is not a known home folder") from None


NUMBER = BeforeValidator(_not_bool)

Count = Annotated[int, Field(ge=0, le=_LARGEST_COUNT), NUMBER]
Positive = Annotated[int, Field(ge=1, le=_LARGEST_COUNT), NUMBER]
