"""Reads a stored page again: for its source as text, or its content as HTML."""

from collections.abc import Sequence

import turbohtml.detect  # noqa: F401 - It registers the web's encodings as `whatwg-*` codecs.

from crawlerproj.extract.html import selectors
from crawlerproj.extract.html.content.main import full_content, page_content
from crawlerproj.extract.html.links import base_of
from crawlerproj.extract.html.markdown import markdown
from crawlerproj.extract.html.markdown.references import make_absolute
from crawlerproj.extract.html.parsing import parse
from crawlerproj.extract.model import ExtractOptions


def source_of(data: bytes, charset: str | None) -> str:
    encoding = parse(data, charset).encoding or "utf-8"
    return data.decode(f"whatwg-{encoding}", "replace").removeprefix("\ufeff")


def content_of(
    data: bytes,
    url: str,
    charset: str | None,
    extraction: ExtractOptions,
    without: Sequence[str],
    *,
    as_html: bool,
) -> str:
    """A stored page's content as Markdown or HTML, less what the selectors of `without` match."""
    document = parse(data, charset, url)
    _, base = base_of(document, url)
    for css in without:
        document.remove(css)
    root = (
        selectors.gathered(selectors.selected(document, extraction.select))
        if extraction.select
        else None
    )
    if not as_html:
        markdown.prepare(document if root is None else root)
    if root is not None:
        content = full_content(root)
    else:
        content = page_content(document, full=extraction.full, comments=extraction.comments)
    if not as_html:
        return markdown.convert(content, base, text=False)[0]
    make_absolute(content, base)
    return content.html
