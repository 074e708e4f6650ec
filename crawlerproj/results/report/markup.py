"""The pieces of HTML that the report is made of. All text from a site goes through `escaped`."""

import html
import re
from collections.abc import Iterable

_LONGEST_TEXT = 300


def table(title: str, rows: Iterable[str]) -> list[str]:
    listed = list(rows)
    return [heading(title), '<table class="cp-table">', *listed, "</table>"] if listed else []


def heading(title: str) -> str:
    return f'<div class="cp-title" role="heading" aria-level="2">{title}</div>'


def link(url: str) -> str:
    if len(url) > _LONGEST_TEXT or not url.startswith(("http://", "https://")):
        return escaped(url)
    return f'<a href="{html.escape(url)}" target="_blank" rel="noreferrer">{escaped(url)}</a>'


def prose(text: str) -> str:
    """Renders one of our own sentences, which put the names of options in backticks, as HTML."""
    return re.sub(r"`(\w[\w.]*)`", r"<code>\1</code>", escaped(text))


def escaped(text: str) -> str:
    return html.escape(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…")
