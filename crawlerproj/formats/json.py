"""pages.jsonl and pages.json."""

from collections.abc import Iterator

import orjson

from crawlerproj.formats.base import Pages, single_file


def json_line(record: object) -> bytes:
    line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    if line.isascii():
        return line
    # Readers that split on Unicode's line breaks would cut a record at these.
    for character, escape in _LINE_BREAKS:
        line = line.replace(character, escape)
    return line


def _lines(pages: Pages) -> Iterator[bytes]:
    return map(json_line, pages.records())


def _array(pages: Pages) -> Iterator[bytes]:
    yield b"["
    for number, record in enumerate(pages.records()):
        yield (b",\n" if number else b"\n") + orjson.dumps(record, option=orjson.OPT_INDENT_2)
    yield b"\n]\n"


_LINE_BREAKS = [(chr(code).encode(), b"\\u%04x" % code) for code in (0x85, 0x2028, 0x2029)]

JSON_LINES = single_file("jsonl", "pages.jsonl", _lines)
JSON = single_file("json", "pages.json", _array)
