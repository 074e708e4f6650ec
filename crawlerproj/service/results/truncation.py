"""Keeps each inline field of a result within 256 KB."""

from typing import Any

import orjson

MOST_BYTES = 256 * 1024


def cut_text(text: str, most: int = MOST_BYTES) -> str:
    """At most so many bytes of UTF-8, and never part of a character."""
    return text.encode()[:most].decode(errors="ignore")


def cut_json(value: Any, most: int = MOST_BYTES) -> Any:
    """Keeps the shape: every key stays, long strings are shortened, arrays keep their start."""
    if _size(value) <= most:
        return value
    if isinstance(value, str):
        return _cut_string(value, most)
    if isinstance(value, list):
        return _cut_list(value, most)
    if isinstance(value, dict):
        return _cut_object(value, most)
    return value


def _size(value: object) -> int:
    return len(orjson.dumps(value))


def _cut_string(text: str, most: int) -> str:
    low, high = 0, min(len(text), most)
    while low < high:  # Escapes make a character's size vary.
        middle = (low + high + 1) // 2
        low, high = (middle, high) if _size(text[:middle]) <= most else (low, middle - 1)
    return text[:low]


def _cut_list(items: list[Any], most: int) -> list[Any]:
    room = most - len("[]")
    for count, item in enumerate(items):
        room -= _size(item) + bool(count)
        if room < 0:
            first = [] if count else [cut_json(item, most - len("[]"))]
            return items[:count] or (first if _size(first) <= most else [])
    return items


def _cut_object(fields: dict[str, Any], most: int) -> dict[str, Any]:
    """The small fields stay whole, and the large ones share what is left."""
    room = most - _size(dict.fromkeys(fields, 0)) + len(fields)
    cut: dict[str, Any] = {}
    for name in sorted(fields, key=lambda name: _size(fields[name])):
        cut[name] = cut_json(fields[name], room // (len(fields) - len(cut)))
        room -= _size(cut[name])
    return {name: cut[name] for name in fields}
