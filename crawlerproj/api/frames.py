"""A crawl's pages, repeated items and URLs as pandas data frames."""

from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING

from crawlerproj.api.pages import STANDARD_FIELDS, Page
from crawlerproj.formats.columns import Kind, columns_of, flat, item_rows
from crawlerproj.records import Entry
from crawlerproj.results.report.data import STATUS_COLUMNS, status_rows

if TYPE_CHECKING:
    from pandas import DataFrame

_TYPES = {Kind.PRICE: "float64", Kind.TIME: "datetime64[us, UTC]"}


def pages_frame(pages: Iterable[Page]) -> "DataFrame":
    pandas = _pandas()
    rows = [flat(page) for page in pages]
    frame = pandas.DataFrame(rows, columns=None if rows else STANDARD_FIELDS)
    for name, column in columns_of(rows or [dict.fromkeys(STANDARD_FIELDS)]).items():
        if column.kind in _TYPES:
            values = [column.typed(row.get(name)) for row in rows]
            frame[name] = pandas.Series(values, dtype=_TYPES[column.kind])
    return frame


def rows_frame(pages: Iterable[Page]) -> "DataFrame":
    pandas = _pandas()
    rows = list(item_rows(pages))
    return pandas.DataFrame(rows, columns=None if rows else ["url"])


def urls_frame(entries: Iterable[Entry]) -> "DataFrame":
    frame = _pandas().DataFrame(status_rows(entries), columns=STATUS_COLUMNS)
    for name in ("outcome", "reason"):
        frame[name] = frame[name].map(str, na_action="ignore").astype("category")
    return frame.astype({"status": "Int64", "depth": "int64"})


def _pandas() -> ModuleType:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_pandas() needs pandas: pip install pandas", name="pandas") from error
    module: ModuleType = pandas
    return module
