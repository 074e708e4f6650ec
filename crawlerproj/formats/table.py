"""pages.csv, and CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import orjson

from crawlerproj.controls import with_controls_escaped, without_controls
from crawlerproj.formats.base import Pages, single_file
from crawlerproj.records import Page

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_BULKY = ("markdown", "text", "links")


def csv_rows(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_cell, header))
    for row in rows:
        writer.writerow(map(_cell, row))
        if buffer.tell() > io.DEFAULT_BUFFER_SIZE:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, str):
        text = without_controls(value)
        live = value.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
        return "'" + text if live else text
    if isinstance(value, list | dict | bool):
        return with_controls_escaped(orjson.dumps(value)).decode()
    return value


def flat(record: Page) -> Page:
    """Gives each `extract` field a column. One named like a standard field gets a prefix."""
    row = dict(record)
    if best := _best_path(row):
        row["top_category"] = best
    if not isinstance(row.get("extract"), dict):
        return row
    fields = row.pop("extract")
    return row | {f"extract.{name}" if name in row else name: fields[name] for name in fields}


def _best_path(record: Page) -> str | None:
    match record.get("categories"):
        case [{"path": [*names]}, *_]:  # A pipeline may have put anything there.
            return " > ".join(map(str, names))
    return None


def _table(pages: Pages) -> Iterator[bytes]:
    # A pipeline may have added a field to any one page.
    names = {name: None for row in map(flat, pages.records()) for name in row}
    columns = sorted(names, key=lambda name: name in _BULKY)
    yield codecs.BOM_UTF8  # Without it Excel reads UTF-8 as a legacy code page.
    yield from csv_rows(columns, (map(row.get, columns) for row in map(flat, pages.records())))


CSV = single_file("csv", "pages.csv", _table)
