"""Writes a table of data as a pipe table, and turns any other table into ordinary blocks.

turbohtml falls back to raw HTML for any table that isn't a plain grid, so the grid is made here.
"""

import re
from typing import NamedTuple

from turbohtml import Element, Node, PlainText, Text

GRID = "x-grid"
CELL = "x-cell"

_LABEL = "x-label"  # A column's name, repeated beside a cell. The plain text leaves it out.
_LONGEST_REPEATED = 80  # Characters of a cell or a column's name.
_MOST_PLACES = 20  # In a grid, for each real cell. Spans and short rows make the rest.
_MOST_ADDED = 200_000  # Places and labels that a page's tables may have beyond their real cells.
_ARIA_TABLE = "[role=table], [role=grid]"
_ARIA_CELL = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
_SECTIONS = ("thead", "tbody", "tfoot")
_INLINE_MARKUP = "b, strong, i, em, s, del, strike, code, q, sup, sub"
_BLOCKS_IN_CELLS = ("pre", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6")
_BLANK = re.compile(r"(?:&#160;|\s)*+\\?")  # A lone backslash is a line break on an empty line.
_NO_BULLETS = PlainText(bullet="")

Rows = list[list[Element]]


class Grid(NamedTuple):
    rows: list[list[Element | None]]  # A cell stands in each row that it spans.
    has_header: bool


class Tables:
    """The tables of some content, which is changed so that turbohtml asks here for them."""

    def __init__(self, content: Node) -> None:
        self._content = content
        self._spare = _MOST_ADDED
        self._grids: dict[Element, Grid] = {}
        self._cells: dict[Element | None, str] = {None: ""}
        for namesake in list(content.iter_elements((GRID, CELL, _LABEL))):
            namesake.tag = "div"
        # Inner tables first: one that only lays something out is no reason to undo the outer one.
        for table in reversed(list(content.iter_elements("table", include_self=True))):
            self._simplify(table)

    def note_cell(self, cell: Element, markdown: str) -> str:
        if "\n" in markdown or "&#160;" in markdown:
            lines = (line.strip() for line in markdown.split("\n") if not _BLANK.fullmatch(line))
            markdown = "<br>".join(lines)
        self._cells[cell] = markdown.replace("|", r"\|")
        return ""

    def write_grid(self, element: Element, _: str) -> str:
        rows, has_header = self._grids[element]
        lines = []
        for row in rows:
            texts = [self._cells.get(cell, "") for cell in row]
            for cell, text in zip(row, texts, strict=True):
                if len(text) > _LONGEST_REPEATED:
                    self._cells[cell] = ""
            lines.append(texts)
        if not any(map(any, lines)):
            return ""
        if not has_header:
            lines.insert(0, [""] * len(rows[0]))
        lines.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(texts)} |" for texts in lines)

    def reduce_to_text(self) -> None:
        """Rewrites each table as a line for each row, with each cell once and tabs between them."""
        self._content.remove(_LABEL)
        for element, grid in self._grids.items():
            texts = {
                cell: " ".join(
                    (cell.to_text(_NO_BULLETS) if cell.select_one("*") else cell.text).split()
                )
                for cell in element.iter_elements(CELL)
            }
            lines = (
                "\t".join(texts.pop(cell, "") if cell else "" for cell in row).rstrip()
                for row in grid.rows
            )
            element.text = "\n".join(filter(None, lines))
            element.tag = "pre"

    def _simplify(self, table: Element) -> None:
        rows = _rows_of(table)
        cells = sum(map(len, rows))
        most = min(cells * _MOST_PLACES, cells + self._spare)
        if _is_drawing(table):
            table.extract()
        elif _is_layout(table, rows):
            _unwrap(table, rows)
        elif _fits_on_lines(table) and (places := _place(rows, widest=most // len(rows))):
            self._spare -= len(places) * len(places[0]) - cells
            grid = Grid(places, _is_header(rows[0]))
            self._grids[_gather_cells(table, rows)] = grid
        else:
            if cells <= self._spare:
                self._spare -= cells
                _label_cells(rows)
            _unwrap(table, rows)


def rebuild_aria_tables(root: Node) -> None:
    """Makes a real table of blocks that have the roles of a table, its rows and its cells."""
    for box in root.select(f"div:is({_ARIA_TABLE})"):
        if box.select_one(f"table, {_ARIA_TABLE}, h1, h2, [role=row] [role=row]"):
            continue
        rows = [cells for row in box.select("[role=row]") if (cells := row.select(_ARIA_CELL))]
        inside = "".join(cell.text for row in rows for cell in row)
        if len(rows) < 2 or "".join(inside.split()) != "".join(box.text.split()):
            continue
        for row in rows:
            link = row[0].closest("a[href]")
            if link is not None and link.closest(_ARIA_TABLE) == box:  # The whole row is a link.
                row[0].append(Element("a", {"href": link.attr("href")}, children=row[0].children))
            for cell in row:
                for span in ("colspan", "rowspan"):
                    if count := cell.attr(f"aria-{span}"):
                        cell.attrs[span] = count
                cell.tag = "th" if cell.attr("role") == "columnheader" else "td"
        lines = [Element("tr", children=row) for row in rows]
        box.clear()
        box.append(Element("table", children=lines))


def _children(parent: Element, *tags: str) -> list[Element]:
    return [child for child in parent if isinstance(child, Element) and child.tag in tags]


def _rows_of(table: Element) -> Rows:
    parts = _children(table, "tr", *_SECTIONS)
    parts.sort(key=lambda part: part.tag == "tfoot")  # HTML 4 put the foot before the body.
    rows = (row for part in parts for row in _children(part, "tr") or [part])
    return [cells for row in rows if (cells := _children(row, "td", "th"))]


def _is_header(row: list[Element]) -> bool:
    if row[-1].tag == "th" or row[0].matches("thead > tr > *"):
        return True
    return all(
        (bold.text.strip() if (bold := cell.select_one("b, strong")) else "") == cell.text.strip()
        for cell in row
    )


def _is_layout(table: Element, rows: Rows) -> bool:
    if not rows or table.attr("role") in ("presentation", "none"):
        return True
    if any(cell.tag == "th" for cell in rows[0]):
        return False
    if max(map(len, rows)) == 1:
        return True
    if len(rows) == 1:
        return table.select_one("p, div, ul, ol, dl, br, blockquote, h1, h2, h3, h4") is not None
    return table.select_one("h1, h2, h3") is not None or any(
        len(list(cell.iter_elements("p"))) > 3 for row in rows for cell in row
    )


def _is_drawing(table: Element) -> bool:
    """Whether a table only draws a bar or a gauge, with empty cells inside another table's cell."""
    nested = table.parent is not None and table.parent.closest("td") is not None
    return nested and not any(table.stripped_strings) and not table.select_one("img")


def _fits_on_lines(table: Element) -> bool:
    """Whether each row can be one line of a pipe table: it holds no table and no lines of code."""
    blocks = table.iter_elements((GRID, "pre"))
    return all(block.tag == "pre" and "\n" not in block.text for block in blocks)


def _span(cell: Element, name: str) -> int:
    value = cell.attr(name)
    return max(int(value.strip()[:9]), 1) if value and value.strip().isdecimal() else 1


def _place(rows: Rows, widest: int) -> list[list[Element | None]] | None:
    """Each cell in its columns and rows, or None if the grid would be nearly all gaps."""
    above: dict[int, tuple[int, Element | None]] = {}  # By column: where a span ends, its cell.
    grid: list[list[Element | None]] = []
    width = 0
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in above and above[column][0] > number:
                column += 1
            if column >= widest:
                return None
            end = number + _span(cell, "rowspan")
            above[column] = (end, cell)
            width = max(width, column + 1)
            if (columns := _span(cell, "colspan")) > 1:
                covered = range(column + 1, min(column + columns, widest))
                above.update(dict.fromkeys(covered, (end, None)))
        places = (above.get(column, (0, None)) for column in range(width))
        grid.append([cell if end > number else None for end, cell in places])
    # A column in which no cell begins holds nothing.
    used = sorted({column for row in grid for column, cell in enumerate(row) if cell})
    return [[row[column] if column < len(row) else None for column in used] for row in grid]


def _gather_cells(table: Element, rows: Rows) -> Element:
    """Leaves a table as its caption and then one element, which holds all the cells."""
    while markup := table.closest(_INLINE_MARKUP):
        markup.tag = "span"
    for block in list(table.iter_elements(_BLOCKS_IN_CELLS)):
        if block.tag not in ("blockquote", "hr"):
            block.wrap_children(Element("code" if block.tag == "pre" else "strong"))
        block.tag = "div"
    parts = _children(table, "tr", "colgroup", *_SECTIONS)
    for caption in _children(table, "caption"):
        caption.tag = "div"
    table.append(Element("div", children=[Element(GRID)]))
    grid = next(table.iter_elements(GRID))
    for row in rows:
        for cell in row:
            cell.tag = CELL
        grid.extend(row)
    for part in parts:
        part.extract()
    table.tag = "div"
    return grid


def _label_cells(rows: Rows) -> None:
    """Says beside each cell which column it was in, where that is certain."""
    header = rows[0]
    if any(cell.tag != "th" for cell in header):
        return
    names = [" ".join(cell.text.split())[:_LONGEST_REPEATED] for cell in header]
    for row in rows[1:]:
        if len(row) == len(names):
            for name, cell in zip(names, row, strict=True):
                if name and cell.text.strip():
                    label = Element("strong", children=[Text(f"{name}:")])
                    cell.insert(0, Element(_LABEL, children=[label, Text(" ")]))


def _unwrap(table: Element, rows: Rows) -> None:
    for section in _children(table, *_SECTIONS):
        for part in (section, *_children(section, "tr")):
            part.tag = "div"
    cells = (cell for row in rows for cell in row)
    for part in (table, *_children(table, "tr", "caption"), *cells):
        part.tag = "div"
