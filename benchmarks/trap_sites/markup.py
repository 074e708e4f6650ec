"""Small pieces of HTML."""

from collections.abc import Iterable, Sequence
from html import escape
from urllib.parse import quote


def link(address: str, text: object) -> str:
    return f'<a href="{escape(quote(address, safe="/?&=,#"))}">{text}</a>'


def listing(items: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"


def table(heads: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in heads)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def neighbours(addresses: Sequence[str], index: int) -> str:
    steps = {index - 1: "Previous", index + 1: "Next"}
    links = (link(addresses[at], text) for at, text in steps.items() if 0 <= at < len(addresses))
    return f'<div class="pager">{" | ".join(links)}</div>'
