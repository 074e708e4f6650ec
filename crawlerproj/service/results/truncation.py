"""Keeps each inline field of a result within 256 KB."""

from typing import Any

import orjson

MAX_BYTES = 256 * 1024


def truncate_text(text: str, maximum: int = MAX_BYTES) -> str:
    """Truncates text to `maximum` bytes of UTF-8, never within a character."""
    return text.encode()[:maximum].decode(errors="ignore")


def truncate_json(value: Any, maximum: int = MAX_BYTES) -> Any:
    """Shrinks a JSON value to `maximum` bytes while keeping its structure.

    Every key stays, long strings are shortened, and arrays keep their start.
    """
    if _size(value) <= maximum:
        return value
    if isinstance(value, str):
        return _truncate_string(value, maximum)
    if isinstance(value, list):
        return _truncate_list(value, maximum)
    if isinstance(value, dict):
        return _truncate_object(value, maximum)
    return value


def _size(value: object) -> int:
    return len(orjson.dumps(value))


def _truncate_string(text: str, maximum: int) -> str:
    low, high = 0, min(len(text), maximum)
    while low < high:  # Escapes make a character's size vary.
        middle = (low + high + 1) // 2
        low, high = (middle, high) if _size(text[:middle]) <= maximum else (low, middle - 1)
    return text[:low]


def _truncate_list(items: list[Any], maximum: int) -> list[Any]:
    remaining = maximum - len("[]")
    for count, item in enumerate(items):
        remaining -= _size(item) + bool(count)
        if remaining < 0:
            first = [] if count else [truncate_json(item, maximum - len("[]"))]
            return items[:count] or (first if _size(first) <= maximum else [])
    return items


def _truncate_object(fields: dict[str, Any], maximum: int) -> dict[str, Any]:
    """Shrinks an object: its small fields stay whole, and the large ones share what is left."""
    remaining = maximum - _size(dict.fromkeys(fields, 0)) + len(fields)
    cut: dict[str, Any] = {}
    for name in sorted(fields, key=lambda name: _size(fields[name])):
        cut[name] = truncate_json(fields[name], remaining // (len(fields) - len(cut)))
        remaining -= _size(cut[name])
    return {name: cut[name] for name in fields}
