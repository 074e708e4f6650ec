"""Reading a file that the user names."""

import json
from pathlib import Path

from crawlerproj.errors import UsageError

UNDECODED = "\N{REPLACEMENT CHARACTER}"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_text(path: Path, option: str) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file. `option` is the one that named it.

    Other bytes become `UNDECODED`, for the caller to refuse where they matter. Guessing a code
    page from a few URLs misreads even valid UTF-8.
    """
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{option}: can't read {path}: {error.strerror}") from None
    return text_of(content, f"{option}: {path}")


def text_of(content: bytes, source: str) -> str:
    if content.startswith(_WORKBOOK_SIGNATURES):
        raise UsageError(f"{source} is a workbook or an archive; save it as CSV or text")
    text = content.decode(json.detect_encoding(content), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
