"""Bytes to a tree."""

import turbohtml


def parse(data: bytes, charset: str | None) -> turbohtml.Document:
    try:
        return turbohtml.parse(data, encoding=charset, positions=False)
    except LookupError:  # Browsers ignore a header's charset that they don't know.
        return turbohtml.parse(data, positions=False)
