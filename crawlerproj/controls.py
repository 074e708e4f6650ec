"""Keeps a page's control characters, which a terminal would obey, out of what people read."""

import re

_ASCII_CONTROLS = bytes({*range(0x20), 0x7F} - {*b"\t\n"})
_C1_IN_UTF8 = re.compile(rb"\xc2[\x80-\x9f]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f](?<!\r(?=\n))")


def without_controls(text: str) -> str:
    """Replaces each control character but tabs and line ends, with a space or with U+FFFD.

    Removing one could join its neighbours into markup, or into a spreadsheet's formula.
    """
    if text.isprintable():
        return text
    data = text.encode(errors="replace")  # Bytes are searched several times as fast.
    if len(data.translate(None, _ASCII_CONTROLS)) == len(data) and not _C1_IN_UTF8.search(data):
        return text
    return _CONTROL.sub(lambda it: " " if it[0].isspace() else "\ufffd", text)


def with_controls_escaped(json: bytes) -> bytes:
    """Escapes DEL and the C1 controls, which JSON allows raw. The values stay the same."""
    if b"\x7f" in json:
        json = json.replace(b"\x7f", b"\\u007f")
    if b"\xc2" not in json:
        return json
    return _C1_IN_UTF8.sub(lambda it: b"\\u%04x" % it[0][1], json)
