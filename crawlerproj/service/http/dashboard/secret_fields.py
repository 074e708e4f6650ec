"""Parses and masks the fields for headers, cookies and sign-in, whose values are never shown."""

import re
from collections.abc import Collection, Iterator, Mapping

from crawlerproj.service.jobs.spec import REDACTED

_MARKS = {"headers": ": ", "cookies": "=", "login": "="}
_MAX_LINES = 10_000
_NAME = re.compile(r"[\w!#$%&'*+.:^`|~\[\]-]+")
_PADDED = re.compile(r'"(?: .*|.* )"')  # Any other quotes are part of the password.


def text_of_pairs(option: str, pairs: Mapping[str, str]) -> str:
    return "\n".join(f"{name}{_MARKS[option]}{value}" for name, value in pairs.items())


def pairs_in(option: str, text: str, kept: Collection[str]) -> dict[str, str]:
    """Parses a field's lines into names and values. Raises `ValueError`.

    `kept` holds the names that have a stored value for `***` to stand for.
    """
    pairs = {}
    for name, value in _entries(option, text):
        if value is None or not (name in kept or _NAME.fullmatch(name)):
            raise ValueError(f"write each line as name{_MARKS[option]}value")
        if not value or (value == REDACTED and name not in kept):
            raise ValueError(f"type the value of {name}, or remove its line")
        pairs[name] = value[1:-1] if option == "login" and _PADDED.fullmatch(value) else value
    return pairs


def without_values(option: str, text: str) -> str:
    """Removes the secret values from a field's text, so that a page may show it.

    A new value becomes a blank, since `***` would bring back the old one.
    """
    names = {
        name: REDACTED * (value == REDACTED)
        for name, value in _entries(option, text)
        if value == REDACTED or (value is not None and _NAME.fullmatch(name))
    }
    return text_of_pairs(option, names)


def _entries(option: str, text: str) -> Iterator[tuple[str, str | None]]:
    if option == "cookies":  # As a browser's tools copy them, too.
        text = re.sub(r"(?i)^cookie:", "", text).replace(";", "\n")
    for line in filter(str.strip, text.split("\n", _MAX_LINES)):
        name, mark, value = line.partition(_MARKS[option].strip())
        yield name.strip(), value.strip() if mark else None
