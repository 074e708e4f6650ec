"""pages.jsonl and pages.json."""

from collections.abc import Iterator

import orjson

from crawlerproj.controls import with_controls_escaped
from crawlerproj.formats.base import Pages, single_file


def as_line(record: bytes) -> bytes:
    # Readers that split on Unicode's line breaks would cut a record at these.
    for character, escape in _LINE_BREAKS:
        if character[-1] in record:  # One byte is found many times as fast.
            record = record.replace(character, escape)
    return with_controls_escaped(record) + b"\n"


def _lines(pages: Pages) -> Iterator[bytes]:
    return map(as_line, pages.records_json())


def _array(pages: Pages) -> Iterator[bytes]:
    yield b"["
    for number, record in enumerate(pages.records()):
        indented = with_controls_escaped(orjson.dumps(record, option=orjson.OPT_INDENT_2))
        yield (b",\n" if number else b"\n") + indented
    yield b"\n]\n"


_LINE_BREAKS = [(chr(code).encode(), b"\\u%04x" % code) for code in (0x2028, 0x2029)]

JSON_LINES = single_file("jsonl", "pages.jsonl", _lines)
JSON = single_file("json", "pages.json", _array)
