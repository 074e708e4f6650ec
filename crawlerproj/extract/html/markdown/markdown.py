"""Turns the chosen content into Markdown and plain text."""

import re

from turbohtml import Element, Markdown, Node, PlainText, Text

from crawlerproj.extract.html.markdown import (
    code,
    icons,
    images,
    maths,
    phrases,
    references,
    structures,
    tabs,
)
from crawlerproj.extract.html.markdown.tables import CELL, GRID, Tables, rebuild_aria_tables
from crawlerproj.extract.html.markdown.tidying import tidy
from crawlerproj.urls import Base

_BLANK_LINES = re.compile(r"\n(?:[ \xa0]*+\n){2,}+")
_TASK_BOX = ":is(li, li > p, li > label, li > p > label) > [type=checkbox][disabled]"
_TEXT = PlainText(bullet="• ")


def prepare(root: Node) -> None:
    """Rewrites markup whose meaning the choice of content would remove. Call it before that."""
    phrases.set_readings_apart(root)
    code.flatten_code_blocks(root)
    maths.reduce_formulas(root)
    structures.quote_admonitions(root)
    tabs.label_panels(root)
    images.adopt_fallbacks(root)
    rebuild_aria_tables(root)
    icons.spell_icons(root)
    phrases.separate_heading_lines(root)


def convert(content: Node, base: Base, *, text: bool) -> tuple[str, str | None]:
    """The Markdown and, if asked for, the plain text. Changes `content`."""
    references.drop_permalinks(content)
    references.move_links_into_blocks(content)
    structures.simplify_structures(content)
    code.tidy_inline_code(content)
    references.make_absolute(content, base)
    tables = Tables(content)
    return _markdown_of(content, tables), _text_of(content, tables) if text else None


def _markdown_of(content: Node, tables: Tables) -> str:
    converters = {
        GRID: tables.write_grid,
        CELL: tables.note_cell,
        maths.FORMULA: maths.write_formula,
        "sup": _write_raised_or_lowered,
        "sub": _write_raised_or_lowered,
        "input": _write_checkbox,
    }
    return tidy(
        content.to_markdown(Markdown(converters=converters)),
        lambda: "".join(span.text for span in content.iter_elements(("code", maths.FORMULA))),
    )


def _write_raised_or_lowered(element: Element, markdown: str) -> str:
    """Writes a superscript or subscript so that 10<sup>3</sup> does not read as 103."""
    if not markdown.strip() or "\n" in markdown or element.select_one("a[href]"):
        return markdown
    return f"<{element.tag}>{markdown}</{element.tag}>"


def _write_checkbox(box: Element, _: str) -> str:
    if not box.matches(_TASK_BOX):
        return ""
    return "[x]" if "checked" in box.attrs else "[ ]"


def _text_of(content: Node, tables: Tables) -> str:
    for power in list(content.iter_elements("sup")):
        before = power.previous_sibling
        if isinstance(before, Text) and before.data[-1:].isdigit() and power.text[-1:].isdigit():
            power.insert(0, Text("^"))
    tables.reduce_to_text()
    content.strip_tags("li > p:first-child")  # It would start on the line below its bullet.
    return _BLANK_LINES.sub("\n\n", content.to_text(_TEXT)).strip("\n")
