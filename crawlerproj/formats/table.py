"""pages.csv, rows.csv, and CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import orjson

from crawlerproj.controls import with_controls_escaped, without_controls
from crawlerproj.formats.base import Pages, single_file
from crawlerproj.formats.columns import BULKY, flat, item_rows

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
EXCEL_CELL = 32_767  # The most UTF-16 units that Excel holds in a cell.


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


def fits_excel(text: str) -> bool:
    return len(text) <= EXCEL_CELL // 2 or len(text.encode("utf-16-le")) <= 2 * EXCEL_CELL


def has_long_cell(pages: Pages) -> bool:
    """Whether pages.csv has a cell that Excel can't hold."""
    long = (orjson.loads(record) for record in pages.records_json() if len(record) > EXCEL_CELL)
    return not all(fits_excel(str(_cell(value))) for it in long for value in flat(it).values())


def _table(pages: Pages) -> Iterator[bytes]:
    # A pipeline may have added a field to any one page.
    names = {name: None for row in map(flat, pages.records()) for name in row}
    columns = sorted(names, key=lambda name: name in BULKY)
    yield codecs.BOM_UTF8  # Without it Excel reads UTF-8 as a legacy code page.
    yield from csv_rows(columns, (map(row.get, columns) for row in map(flat, pages.records())))


def _items(pages: Pages) -> Iterator[bytes]:
    columns = list({name: None for row in item_rows(pages.records()) for name in row}) or ["url"]
    yield codecs.BOM_UTF8
    yield from csv_rows(columns, (map(row.get, columns) for row in item_rows(pages.records())))


_ROWS = single_file("rows", "rows.csv", _items)
CSV = single_file("csv", "pages.csv", _table, companions={"rows": _ROWS})
