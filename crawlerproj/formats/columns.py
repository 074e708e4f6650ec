"""Records as rows of a table, and the type of each column."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum, auto
from typing import Any

import orjson

from crawlerproj.records import Page

Row = dict[str, Any]


class Kind(Enum):
    """The type of a column."""

    TEXT = auto()  # Any other value in such a column is written as JSON.
    INTEGER = auto()
    NUMBER = auto()
    PRICE = auto()  # A decimal string in the record, and a number in the table.
    BOOLEAN = auto()
    TIME = auto()  # An ISO 8601 string in the record.
    TEXTS = auto()
    MAPS = auto()


_DATA = {
    "product": {
        "name": Kind.TEXT,
        "price": Kind.PRICE,
        "regular_price": Kind.PRICE,
        "currency": Kind.TEXT,
        "availability": Kind.TEXT,
        "sku": Kind.TEXT,
        "gtin": Kind.TEXT,
        "brand": Kind.TEXT,
        "images": Kind.TEXTS,
        "description": Kind.TEXT,
    },
    "article": {"authors": Kind.TEXTS, "published": Kind.TIME, "modified": Kind.TIME},
}
# Columns whose values can't tell their type: they are strings, or may all be null.
_DECLARED = {f"{data}.{name}": kind for data in _DATA for name, kind in _DATA[data].items()}
_DECLARED |= {"fetched_at": Kind.TIME, "links": Kind.MAPS, "rows": Kind.MAPS}
BULKY = ("markdown", "text", "links", "rows", "schema")
_ABOUT_THE_FETCH = """requested_url status depth parent canonical robots rendered fetched_at change
    content_hash html_file md_file media_type page_offsets""".split()  # noqa: SIM905
_RANKS = {"url": 0, "title": 2, "description": 4, "language": 4}
_RANKS |= dict.fromkeys(_ABOUT_THE_FETCH, 5) | dict.fromkeys(BULKY, 6)
_EXACT = 2**53  # Past this, a spreadsheet or a float would round a whole number.


def flat(record: Page) -> Row:
    """Gives each field of `product`, `article` and `extract` a column.

    An `extract` field that is named like a standard one gets a prefix.
    """
    row: Row = {}
    for name, value in record.items():
        # Another spider's item may have a `product` that means something else.
        if name in _DATA and "content_hash" in record and isinstance(value, dict | None):
            fields = dict.fromkeys(_DATA[name]) | (value or {})
            row |= {f"{name}.{key}": fields[key] for key in fields}
        else:
            row[name] = value
    if best := _best_path(record):
        row["top_category"] = best
    if not isinstance(row.get("extract"), dict):
        return row
    fields = row.pop("extract")
    return _with_fields(row, fields)


def item_rows(records: Iterable[Page]) -> Iterator[Row]:
    """A row for each item that the option `rows` found: its page's `url`, then its fields."""
    for record in records:
        if isinstance(items := record.get("rows"), list):
            page = {"url": record.get("url")}
            yield from (_with_fields(page, item) for item in items if isinstance(item, dict))


def _with_fields(row: Row, fields: Row) -> Row:
    return row | {f"extract.{name}" if name in row else name: fields[name] for name in fields}


def _best_path(record: Page) -> str | None:
    match record.get("categories"):
        case [{"path": [*names]}, *_]:  # A pipeline may have put anything there.
            return " > ".join(map(str, names))
    return None


@dataclass
class Column:
    """A column's type, which widens until it holds every value that the column has."""

    declared: Kind | None = None
    fields: dict[str, "Column"] = field(default_factory=dict)  # Of the maps, for `MAPS`.
    _seen: Kind | None = None

    @property
    def kind(self) -> Kind:
        return self._seen or self.declared or Kind.TEXT

    def widen(self, value: Any) -> None:
        if value is None or self._seen is Kind.TEXT:
            return
        kind = self._kind_of(value)
        if kind is Kind.MAPS:
            for item in value:
                _widen(self.fields, item, {})
        if self._seen not in (None, kind):
            kind = Kind.NUMBER if {kind, self._seen} == {Kind.INTEGER, Kind.NUMBER} else Kind.TEXT
        self._seen = kind

    def typed(self, value: Any) -> Any:
        """One of the column's values as its type."""
        if value is None:
            return None
        match self.kind:
            case Kind.TEXT:
                return value if isinstance(value, str) else orjson.dumps(value).decode()
            case Kind.NUMBER | Kind.PRICE:
                return float(value)
            case Kind.TIME:
                return _time(value)
            case Kind.MAPS:
                return [typed_row(self.fields, item) for item in value]
        return value

    def _kind_of(self, value: object) -> Kind:
        match self.declared, value:
            case _, bool():
                return Kind.BOOLEAN
            case Kind.PRICE, str() | int() | float() if _is_number(value):
                return Kind.PRICE
            case Kind.TIME, str() if _time(value):
                return Kind.TIME
            case Kind.MAPS, list() if all(isinstance(item, dict) for item in value):
                return Kind.MAPS
            case _, int() if abs(value) <= _EXACT:
                return Kind.INTEGER
            case _, float():
                return Kind.NUMBER
            case _, list() if all(isinstance(item, str) for item in value):
                return Kind.TEXTS
        return Kind.TEXT


def columns_of(rows: Iterable[Row]) -> dict[str, Column]:
    """The columns of all the rows, with what a reader came for first and long texts last."""
    columns: dict[str, Column] = {}
    for row in rows:
        _widen(columns, row, _DECLARED)
    return {name: columns[name] for name in sorted(columns, key=_rank)}


def item_columns(rows: Iterable[Row]) -> dict[str, Column]:
    """The columns of `item_rows`, in the order in which the user named the fields."""
    columns: dict[str, Column] = {}
    for row in rows:
        _widen(columns, row, {})
    return columns


def typed_row(columns: dict[str, Column], row: Row) -> Row:
    return {name: column.typed(row.get(name)) for name, column in columns.items()}


def _widen(columns: dict[str, Column], row: Row, declared: dict[str, Kind]) -> None:
    for name, value in row.items():
        if name not in columns:
            columns[name] = Column(declared.get(name))
        columns[name].widen(value)


def _rank(name: str) -> int:
    return _RANKS.get(name, 1 if name.startswith("product.") else 3)


def _is_number(value: str | float) -> bool:
    try:
        return math.isfinite(float(value))
    except ValueError:
        return False


def _time(text: str) -> datetime | None:
    """A time in UTC. One that names no zone is taken as it stands."""
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
