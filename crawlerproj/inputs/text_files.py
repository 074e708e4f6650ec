"""Reading a file that the user names."""

from pathlib import Path

from crawlerproj.errors import UsageError

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# What editors and spreadsheets write. A few URLs are too little to tell other code pages apart.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_text(path: Path, option: str) -> str:
    """The file's text with `\\n` line ends. `option` is the one that named it."""
    from charset_normalizer import from_bytes  # Only crawls that read a file pay for the import.

    try:
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{option}: can't read {path}: {error.strerror}") from None
    if content.startswith(_WORKBOOK_SIGNATURES):
        raise UsageError(f"{option}: {path} is a workbook or an archive; save it as CSV or text")
    text = from_bytes(content, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if text is None:
        raise UsageError(f"{option}: {path} is not text; save it as UTF-8")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")
