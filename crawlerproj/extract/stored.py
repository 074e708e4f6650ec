"""Reads a stored page again: for its source as text, or its content as HTML."""

from collections.abc import Sequence

import turbohtml.detect  # noqa: F401 - It registers the web's encodings as `whatwg-*` codecs.

from crawlerproj.extract import markdown, selectors
from crawlerproj.extract.content import full_content, page_content
from crawlerproj.extract.links import base_of
from crawlerproj.extract.page import Recipe
from crawlerproj.extract.parsing import parse
from crawlerproj.extract.references import make_absolute


def source_of(data: bytes, charset: str | None) -> str:
    encoding = parse(data, charset).encoding or "utf-8"
    return data.decode(f"whatwg-{encoding}", "replace").removeprefix("\ufeff")


def content_of(
    data: bytes,
    url: str,
    charset: str | None,
    recipe: Recipe,
    without: Sequence[str],
    *,
    as_html: bool,
) -> str:
    """As Markdown or HTML, less the elements that the selectors of `without` match."""
    document = parse(data, charset, url)
    _, base = base_of(document, url)
    for css in without:
        document.remove(css)
    root = (
        selectors.gathered(selectors.selected(document, recipe.select)) if recipe.select else None
    )
    if not as_html:
        markdown.prepare(document if root is None else root)
    if root is not None:
        content = full_content(root)
    else:
        content = page_content(document, full=recipe.full, comments=recipe.comments)
    if not as_html:
        return markdown.convert(content, base, text=False)[0]
    make_absolute(content, base)
    return content.html
