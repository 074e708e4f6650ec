"""Reads a Content-Type header."""

import re

_NO_TYPE = frozenset({"", "*/*", "unknown/unknown", "application/unknown"})
_TYPE = re.compile(r"\s*([^\s;,/]+/[^\s;,]+)")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)


def media_type(content_type: str) -> str:
    """The media type in lower case. Empty if the header names none, or only a placeholder."""
    match = _TYPE.match(content_type)
    name = match[1].lower() if match else ""
    return "" if name in _NO_TYPE else name


def charset(content_type: str) -> str | None:
    match = _CHARSET.search(content_type)
    return match[1] if match else None
