"""Turns the chosen content into Markdown and plain text."""

from turbohtml import Node

from crawlerproj.extract.references import make_absolute
from crawlerproj.urls import Base


def prepare(root: Node) -> None:
    """Comes before content is chosen, for meaning that lives in markup which that would remove."""


def convert(content: Node, base: Base, *, text: bool) -> tuple[str, str | None]:
    """The Markdown and, if asked for, the plain text. Changes `content`."""
    make_absolute(content, base)
    return content.to_markdown(), content.to_text() if text else None
