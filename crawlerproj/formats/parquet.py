"""pages.parquet."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from crawlerproj.formats.base import Extra, Pages, single_file
from crawlerproj.formats.columns import Column, Kind, columns_of, flat, typed_row

_GROUP_BYTES = 8 * 2**20  # Of records as JSON. One row group is in memory at a time.


class _Sink(io.RawIOBase):
    """A file that hands over what was written to it."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._chunks.append(bytes(data))
        return len(self._chunks[-1])

    def take(self) -> list[bytes]:
        chunks, self._chunks = self._chunks, []
        return chunks


def _file(pages: Pages) -> Iterator[bytes]:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    columns = columns_of(map(flat, pages.records())) or {"url": Column()}
    schema, sink = pyarrow.schema(_fields(columns)), _Sink()
    with ParquetWriter(sink, schema, compression="zstd") as writer:
        for group in _groups(pages.records_json()):
            rows = [typed_row(columns, flat(orjson.loads(record))) for record in group]
            writer.write_table(pyarrow.Table.from_pylist(rows, schema))
            yield from sink.take()
    yield from sink.take()


def _groups(records: Iterable[bytes]) -> Iterator[list[bytes]]:
    group, size = [], 0
    for record in records:
        group.append(record)
        size += len(record)
        if size >= _GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _fields(columns: dict[str, Column]) -> list[tuple[str, Any]]:
    return [(name, _type(column)) for name, column in columns.items()]


def _type(column: Column) -> Any:
    import pyarrow

    if column.kind is Kind.MAPS:
        # Parquet has no struct without fields.
        return pyarrow.list_(pyarrow.struct(_fields(column.fields or {"url": Column()})))
    return {
        Kind.TEXT: pyarrow.string(),
        Kind.INTEGER: pyarrow.int64(),
        Kind.NUMBER: pyarrow.float64(),
        Kind.PRICE: pyarrow.float64(),
        Kind.BOOLEAN: pyarrow.bool_(),
        Kind.TIME: pyarrow.timestamp("us", "UTC"),
        Kind.TEXTS: pyarrow.list_(pyarrow.string()),
    }[column.kind]


PARQUET = single_file("parquet", "pages.parquet", _file, extra=Extra("tables", "pyarrow"))
