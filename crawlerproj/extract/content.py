"""Chooses the part of a page that is its content."""

from turbohtml import Document, Node

_UNSEEN = "script, style, template, svg"
_CHROME = "nav, footer, [role=navigation], [role=banner], [role=contentinfo], [role=search]"


def main_content(document: Document) -> Node:
    """Changes the document."""
    body = document.select_one("body") or document
    body.remove(_UNSEEN)
    main = body.select_one("main, [role=main]")
    return (main if main and main.text.strip() else body).remove(_CHROME)


def full_content(root: Node) -> Node:
    """All that a visitor could read. Changes the tree."""
    return (root.select_one("body") or root).remove(_UNSEEN)
