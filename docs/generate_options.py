"""Rewrites the tables in options.md from the options model: `python docs/generate_options.py`."""

from pathlib import Path
from typing import get_args

from crawlerproj.cli.flags import default_of
from crawlerproj.options import DECLARATIONS, Group

PAGE = Path(__file__).with_name("options.md")
START = "<!-- From here, written by generate_options.py. -->"
END = "<!-- To here, written by generate_options.py. -->"


def with_current_tables(page: str) -> str:
    tables = [_table(group) for group in get_args(Group)]
    return "\n\n".join([page[: page.index(START)] + START, *tables, page[page.index(END) :]])


def _table(group: Group) -> str:
    rows = [_row(name) for name, declaration in DECLARATIONS.items() if declaration.group == group]
    heading = ["| Option | Default | On resume | Meaning |", "| --- | --- | --- | --- |"]
    return "\n".join([f"## {group}", "", *heading, *rows])


def _row(name: str) -> str:
    declaration = DECLARATIONS[name]
    others = ", ".join(f"`{other}`" for other in (*declaration.aliases, declaration.short) if other)
    cells = [
        f"`{name}` ({others})" if others else f"`{name}`",
        default_of(name),
        "fixed" if declaration.mark else "",
        declaration.description,
    ]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
