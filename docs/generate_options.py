"""Rewrites what is made from the options model: `python docs/generate_options.py`.

That is the tables in options.md, and the keywords of the Python calls.
"""

import textwrap
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from crawlerproj.cli.flags import default_of
from crawlerproj.options import DECLARATIONS, Group, Options

PAGE = Path(__file__).with_name("options.md")
START = "<!-- From here, written by generate_options.py. -->"
END = "<!-- To here, written by generate_options.py. -->"

KEYWORDS = Path(__file__).parents[1] / "crawlerproj/api/keywords.py"
KEYWORDS_HEAD = '''\
"""The options as keywords, for editors. Written by docs/generate_options.py: don't edit it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict


# fmt: off
class Keywords(TypedDict, total=False):
    config: str | PathLike[str] | None
    """A JSON or TOML file of options. Keywords win over it."""
'''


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


def current_keywords() -> str:
    return "\n".join([KEYWORDS_HEAD, *(_keyword(name) for name in DECLARATIONS if name != "urls")])


def _keyword(name: str) -> str:
    annotation = _accepted(Options.model_fields[name].annotation)
    if name == "max_bytes" or "Sequence[" in annotation or "Mapping[" in annotation:
        annotation = f"str | {annotation}"  # Spelt as on the command line.
    line = f"    {name}: {annotation}"
    default = f" Default: {words}." if (words := default_of(name)) else ""
    text = (DECLARATIONS[name].description + default).replace("\\", "\\\\")
    indents = {"initial_indent": " " * 4, "subsequent_indent": " " * 4}
    docstring = textwrap.fill(f'"""{text}"""', 100, break_on_hyphens=False, **indents)
    return f"{line}{'  # noqa: E501' * (len(line) > 100)}\n{docstring}\n"


def _accepted(annotation: object) -> str:
    """What may be passed for a field of this type."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _accepted(arguments[0])
    if origin is Literal:
        return "Literal[" + ", ".join(f'"{value}"' for value in arguments) + "]"
    if origin in (Union, UnionType):
        return " | ".join(map(_accepted, arguments))
    if origin:
        container = {list: "Sequence", dict: "Mapping"}[origin]
        return f"{container}[{', '.join(map(_accepted, arguments))}]"
    return {Path: "str | PathLike[str]", NoneType: "None"}.get(annotation) or annotation.__name__


if __name__ == "__main__":
    KEYWORDS.write_text(current_keywords(), encoding="utf-8")
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
