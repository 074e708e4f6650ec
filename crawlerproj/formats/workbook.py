"""pages.xlsx: a sheet of pages, and one of the items that `rows` found."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import orjson

from crawlerproj.controls import without_controls
from crawlerproj.errors import CrawlError
from crawlerproj.formats.base import Extra, Pages, single_file
from crawlerproj.formats.columns import (
    Column,
    Kind,
    Row,
    columns_of,
    flat,
    item_columns,
    item_rows,
)
from crawlerproj.formats.table import EXCEL_CELL, fits_excel

MOST_ROWS = 1_048_576  # In a sheet, with its header.
_MOST_COLUMNS = 16_384
_FIRST_YEAR = 1900  # Excel has no earlier dates.
_MEASURED_ROWS = 100
_WIDEST = 50
_NUMBER_FORMATS = {Kind.PRICE: "#,##0.00##", Kind.TIME: "yyyy-mm-dd hh:mm"}


def _file(pages: Pages) -> Iterator[bytes]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(prefix="crawlerproj-") as folder:
        path = Path(folder, "pages.xlsx")
        book = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        columns = columns_of(map(flat, pages.records()))
        has_items = "rows" in columns and columns["rows"].kind is Kind.MAPS
        if has_items:
            del columns["rows"]
        _add_sheets(book, "pages", columns, map(flat, pages.records()))
        if has_items:
            columns = item_columns(item_rows(pages.records()))
            _add_sheets(book, "rows", columns, item_rows(pages.records()))
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError, which is reported as for any format.
        with path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 18), b"")


def _add_sheets(book: Any, name: str, columns: dict[str, Column], rows: Iterator[Row]) -> None:
    """Writes a table to as many sheets as it needs: `pages`, `pages 2` and so on."""
    if len(columns) > _MOST_COLUMNS:
        raise CrawlError(
            f"xlsx holds {_MOST_COLUMNS:,} columns, and the {name} have {len(columns):,}."
            " Export another format."
        )
    columns = columns or {"url": Column()}
    for number in count(1):
        part = islice(rows, MOST_ROWS - 1)
        first = list(islice(part, _MEASURED_ROWS))
        if not first and number > 1:
            return
        sheet = book.add_worksheet(name if number == 1 else f"{name} {number}")
        _write_header(book, sheet, columns, first)
        _write_rows(sheet, columns, chain(first, part))


def _write_header(book: Any, sheet: Any, columns: dict[str, Column], sample: list[Row]) -> None:
    bold = book.add_format({"bold": True, "bottom": 1})
    sheet.freeze_panes(1, 0)
    sheet.set_default_row(16)  # A fixed height, or a page's Markdown would fill the screen.
    for place, (name, column) in enumerate(columns.items()):
        lengths = (len(str(row.get(name) or "")) for row in sample)
        width = min(max([len(name) + 3, *lengths]) + 2, _WIDEST)  # 3 for the filter's button.
        style = {"num_format": _NUMBER_FORMATS.get(column.kind, "General"), "valign": "top"}
        sheet.set_column(place, place, width, book.add_format(style))
        sheet.write_string(0, place, _cell_text(name), bold)


def _write_rows(sheet: Any, columns: dict[str, Column], rows: Iterable[Row]) -> None:
    line = 0
    for line, row in enumerate(rows, 1):
        for place, (name, column) in enumerate(columns.items()):
            if (value := row.get(name)) not in (None, "", []):
                _write_cell(sheet, line, place, column, value)
    sheet.autofilter(0, 0, line, len(columns) - 1)


def _write_cell(sheet: Any, line: int, place: int, column: Column, value: Any) -> None:
    """Writes by the column's type, so that no text is taken for a formula or a number."""
    match column.kind:
        case Kind.INTEGER | Kind.NUMBER | Kind.PRICE:
            sheet.write_number(line, place, column.typed(value))
        case Kind.BOOLEAN:
            sheet.write_boolean(line, place, value)
        case Kind.TIME if (time := column.typed(value)).year > _FIRST_YEAR:
            sheet.write_datetime(line, place, time.replace(tzinfo=None))
        case Kind.TEXTS:
            sheet.write_string(line, place, _cell_text(" | ".join(value)))
        case _:
            text = value if isinstance(value, str) else orjson.dumps(value).decode()
            sheet.write_string(line, place, _cell_text(text))


def _cell_text(text: str) -> str:
    """The text, or as much as a cell holds with an ellipsis after it."""
    if not fits_excel(text):
        units = text[:EXCEL_CELL].encode("utf-16-le")[: 2 * (EXCEL_CELL - 1)]
        text = units.decode("utf-16-le", "ignore") + "…"
    return without_controls(text)


XLSX = single_file("xlsx", "pages.xlsx", _file, extra=Extra("tables", "xlsxwriter"))
