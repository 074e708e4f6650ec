"""Reading URLs from a plain list or from a table that a spreadsheet saved."""

import csv
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from crawlerproj.errors import UsageError
from crawlerproj.inputs.text_files import UNDECODED, read_text
from crawlerproj.option_types.network import seed_url
from crawlerproj.option_types.strings import quoted

logger = logging.getLogger(__name__)

_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 200
# Pasting from a web page or a chat brings the invisible ones along.
_PADDING = " \t\n\xa0\u202f\u3000\u200b\u200e\u200f\u2060\ufeff"
# `#` also heads a column of row numbers, and starts a spreadsheet's error values.
_COMMENT = re.compile(r'```|[\s"]*#(?!\d*"?[,;|\t]|N/A|REF!|VALUE!|NAME\?)')
_TRAILING_COMMENT = re.compile(r"\s+#(?:\s.*)?$")
_WRAPPED = re.compile(r"""["'<“‘](.*)["'>”’]""")
_WHITESPACE = re.compile(r"\s")
_WEB_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_URL_START = re.compile(r"https?://|www\.", re.IGNORECASE)
_JOINT = re.compile(r"[,;|](?=https?://)", re.IGNORECASE)
_BEFORE_QUERY = re.compile(r"[^?#]*")
_MEANT_AS_URL = re.compile(r"\S*:/|https?\W|www\.|/|#|[-*\d.)]+\s+http|\S+\.[a-z]{2}\S*$", re.I)
_URL_HEADING = re.compile(r"urls?", re.IGNORECASE)
_KNOWN_HEADING = re.compile(
    r"[\w -]*urls?|(?:uri|link|(?:web ?)?(?:site|page|address)|domain|loc)s?", re.IGNORECASE
)

Row = tuple[int, list[str]]


class Listed(NamedTuple):
    """A URL of a list, and its line."""

    line: int
    url: str


class Unusable(NamedTuple):
    """A row of a list that gave no URL, and why."""

    line: int
    reason: str
    is_title: bool = False


class _ListError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


def read_url_list(path: Path) -> list[str]:
    """The file's URLs, made absolute. A row that lacks its URL raises `UsageError`."""
    return urls_in(read_text(path, "urls_file"), path.suffix, f"urls_file: {path}")


def urls_in(text: str, suffix: str, source: str) -> list[str]:
    """`suffix` is that of the file's name, and `source` what messages call it."""
    urls: list[str] = []
    has_titles = False
    for row in rows_in(text, suffix, source):
        if isinstance(row, Listed):
            if has_titles and not urls:
                # Only the user can tell a title from a URL that is mistyped beyond recognition.
                logger.warning("urls_file: what is above line %d was skipped as a title", row.line)
            urls.append(row.url)
        elif row.is_title:
            has_titles = True
        else:
            raise UsageError(f"{source}, line {row.line}: {row.reason}")
    if not urls:
        raise UsageError(f"{source} holds no URLs")
    return urls


def rows_in(text: str, suffix: str, source: str) -> Iterator[Listed | Unusable]:
    """Each URL, and each row that has none. Raises `UsageError` if the columns are in doubt."""
    lines = text.split("\n")
    try:
        yield from _urls(lines, _layout(lines, suffix.lower() in (".csv", ".tsv")))
    except _ListError as error:
        raise UsageError(f"{source}, {error}") from None


def split_urls(text: str) -> list[str]:
    """The URLs that share a line, or else the line itself.

    Each must start like a URL, or the end of `/my file.pdf` would pass for a host. A query may
    hold other URLs, so only whitespace ends one. A mark that is also inside a path joins nothing.
    """
    pieces = []
    for word in text.split():
        path = _BEFORE_QUERY.findall(word)[0]
        *others, last = parts = _JOINT.split(path)
        if any(mark in part.rstrip(mark) for mark in set(_JOINT.findall(path)) for part in parts):
            return [text]
        pieces += [*others, last + word[len(path) :]]
    urls = [url for piece in pieces if (url := piece.rstrip(",;|"))]
    return urls if len(urls) > 1 and all(map(_URL_START.match, urls)) else [text]


@dataclass(frozen=True)
class _Layout:
    """The start of a file, as one separator would divide it. None stands for a plain list."""

    separator: str | None
    sample: list[Row]

    @cached_property
    def url_rows(self) -> list[Row]:
        return [row for row in self.sample if any(map(_is_url, row[1]))]

    @cached_property
    def heading(self) -> list[str]:
        """The last row above the first URL that names a column of URLs, or else the last of all."""
        first = self.url_rows[0][0] if self.url_rows else 0
        above = [cells for line, cells in self.sample if line < first]
        named = [cells for cells in above if any(map(_KNOWN_HEADING.fullmatch, cells))]
        return (named or above or [[]])[-1]

    @cached_property
    def widths(self) -> set[int]:
        return {len(cells) for _, cells in self.url_rows}

    def heading_is_known(self) -> bool:
        return any(map(_KNOWN_HEADING.fullmatch, self.heading))

    def has_columns_headed(self) -> bool:
        width = len(self.heading)
        return width > 1 and (self.heading_is_known() or min(self.widths, default=0) >= width)

    def breaks_as_urls(self, whole_urls: set[int]) -> bool:
        """Whether some row can't be meant as one URL. `whole_urls` are the lines that parse so."""
        return any(line not in whole_urls or not cells[-1] for line, cells in self.url_rows)

    def url_column(self) -> int:
        found = [
            (column, cell)
            for _, cells in self.url_rows
            for column, cell in enumerate(cells)
            if _is_url(cell)
        ]
        columns = {column for column, _ in found}
        with_scheme = {column for column, cell in found if _WEB_SCHEME.match(cell)}
        headings = list(enumerate(self.heading))
        exact = {column for column, name in headings if _URL_HEADING.fullmatch(name)}
        known = {column for column, name in headings if _KNOWN_HEADING.fullmatch(name)}
        for preferred in (exact, with_scheme, known):
            columns = columns & preferred or columns
        if len(columns) > 1:
            raise _ListError(
                self.url_rows[0][0], "several columns hold URLs; head the one to crawl 'url'"
            )
        return min(columns, default=0)


def _layout(lines: list[str], named_as_table: bool) -> _Layout:
    """URLs may hold commas and semicolons, so it takes evidence to split a line at them."""
    plain, *tables = (
        _Layout(separator, list(islice(_rows(lines, separator, strict=False), _SAMPLE_ROWS)))
        for separator in (None, *_SEPARATORS)
    )
    shares_lines = any(len(split_urls(cells[0])) > 1 for _, cells in plain.url_rows)
    if shares_lines and not (named_as_table or any(it.has_columns_headed() for it in tables)):
        return plain
    tabbed = tables[0]
    if any(sum(map(bool, cells)) > 1 for _, cells in tabbed.url_rows):
        return tabbed
    if headed := [table for table in tables if table.has_columns_headed()]:
        return max(headed, key=lambda table: (len(table.url_rows), len(table.heading)))
    if plain.heading_is_known():
        return plain
    whole_urls = {line for line, _ in plain.url_rows}
    split = [
        table
        for table in tables[1:]
        if min(table.widths, default=1) > 1
        and whole_urls <= {line for line, _ in table.url_rows}
        and (named_as_table or table.breaks_as_urls(whole_urls))
    ]
    if len(split) > 1:
        raise _ListError(
            split[0].url_rows[0][0],
            f"either '{split[0].separator}' or '{split[1].separator}' may separate the columns; "
            "add a row of headings, with 'url' above the URLs",
        )
    if split and not split[0].breaks_as_urls(whole_urls):
        logger.warning(
            "urls_file: each URL is read up to its '%s'; for whole lines, name the file .txt",
            split[0].separator,
        )
    return split[0] if split else plain


def _urls(lines: list[str], layout: _Layout) -> Iterator[Listed | Unusable]:
    column = layout.url_column()
    width = len(layout.heading) if layout.has_columns_headed() else min(layout.widths, default=1)
    heading = layout.heading[column] if column < len(layout.heading) else ""
    in_titles = True
    for line, cells in _rows(lines, layout.separator, strict=True):
        cell = cells[column] if column < len(cells) else ""
        # Exports that were joined end to end repeat their headings.
        is_heading = bool(cell) and cell == heading and not _MEANT_AS_URL.match(cell)
        if is_heading and layout.heading_is_known():
            in_titles = in_titles and not _KNOWN_HEADING.fullmatch(cell)
        elif is_heading and layout.has_columns_headed():
            row = quoted((layout.separator or "").join(cells))
            yield Unusable(line, f"{row} was taken for the headings of columns", is_title=True)
        elif is_heading or (in_titles and not _is_url(cell) and not _MEANT_AS_URL.match(cell)):
            title = quoted(next(filter(None, cells)))
            yield Unusable(line, f"{title} is not a URL, and was taken for a title", is_title=True)
        else:
            in_titles = False
            yield from _urls_of_row(line, cell, layout.separator, any(cells[width:]))


def _urls_of_row(
    line: int, cell: str, separator: str | None, is_too_wide: bool
) -> Iterator[Listed | Unusable]:
    if is_too_wide and separator not in (None, "\t"):
        yield Unusable(line, f"too many cells; put quotes around one that holds '{separator}'")
    elif UNDECODED in cell:
        yield Unusable(line, "the URL is not UTF-8; save the file as UTF-8 or 'CSV UTF-8'")
    else:
        for text in split_urls(cell):
            try:
                yield Listed(line, _url(text))
            except ValueError as error:
                yield Unusable(line, str(error))


def _url(cell: str) -> str:
    if not cell:
        raise ValueError("the row has no URL")
    url = seed_url(cell)
    if _WHITESPACE.search(cell):
        raise ValueError(f"{quoted(cell)} has a space; give one URL a row, with %20 for its own")
    return url


def _is_url(cell: str) -> bool:
    try:
        _url(split_urls(cell.replace(UNDECODED, "x"))[0])
    except ValueError:
        return False
    return True


def _rows(lines: list[str], separator: str | None, *, strict: bool) -> Iterator[Row]:
    """The rows that are neither blank nor comments, each with the number of its first line."""
    remaining = enumerate(lines, start=1)
    for number, line in remaining:
        if _COMMENT.match(line):
            continue
        if separator is None:
            cells = [_plain_cell(line)]
        elif '"' not in line:
            cells = line.split(separator)
        else:
            cells = _quoted_cells((number, line), remaining, separator, strict)
        cells = [cell.strip(_PADDING) for cell in cells]
        if any(cells):
            yield number, cells


def _plain_cell(line: str) -> str:
    cell = (_TRAILING_COMMENT.sub("", line) if "#" in line else line).strip(_PADDING)
    wrapped = _WRAPPED.fullmatch(cell)
    return wrapped[1].replace('""', '"') if wrapped else cell


def _quoted_cells(
    first: tuple[int, str], remaining: Iterator[tuple[int, str]], separator: str, strict: bool
) -> list[str]:
    """Takes further lines from `remaining` while a quote is open."""
    lines = (line.rstrip(" ") + "\n" for _, line in chain([first], remaining))
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))
    except csv.Error:
        if strict:
            raise _ListError(first[0], "a quote is not closed at the end of its cell") from None
        return []
