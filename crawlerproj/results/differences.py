"""How two records of one page differ."""

import difflib
import textwrap
from itertools import islice
from typing import Any, NamedTuple

from crawlerproj.records import Page

_MAPS = ("product", "extract")
_LONGEST_SHOWN = 60
_CONTEXT = 2  # Lines around each change.


class FieldChange(NamedTuple):
    name: str  # Such as `rows` or `product.price`.
    before: Any
    after: Any

    def __str__(self) -> str:
        name, before, after = self.name.rpartition(".")[2], _shown(self.before), _shown(self.after)
        if self.name.startswith("extract."):
            name = self.name.removeprefix("extract.")
        return f"{name} changed" if before == after else f"{name} {before} → {after}"


def field_changes(before: Page, after: Page) -> list[FieldChange]:
    """The fields that differ: a product's, those of `extract`, and `rows`."""
    old, new = _compared(before), _compared(after)
    changes = (FieldChange(name, old.get(name), new.get(name)) for name in new | old)
    return [change for change in changes if change.before != change.after]


def line_changes(before: Page, after: Page) -> list[str]:
    """The lines of the title and the Markdown that differ, as the hunks of a unified diff."""
    lines = difflib.unified_diff(_lines(before), _lines(after), n=_CONTEXT, lineterm="")
    return list(islice(lines, 2, None))  # Less the two names of files.


def _lines(record: Page) -> list[str]:
    return [f"Title: {record.get('title', '')}", "", *record.get("markdown", "").split("\n")]


def _compared(record: Page) -> dict[str, Any]:
    fields = {
        f"{name}.{part}": value
        for name in _MAPS
        for part, value in (record.get(name) or {}).items()
    }
    return fields | {"rows": record.get("rows")}


def _shown(value: object) -> str:
    if value is None or value == "":
        return "none"
    if isinstance(value, list):
        return "1 item" if len(value) == 1 else f"{len(value):,} items"
    return textwrap.shorten(str(value), _LONGEST_SHOWN, placeholder="…")
