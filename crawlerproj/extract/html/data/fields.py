"""The fields that the option `data` adds to a record."""

from collections.abc import Sequence
from typing import Any

from turbohtml import Document

from crawlerproj.extract.html.data.article import read_article
from crawlerproj.extract.html.data.markup import Markup
from crawlerproj.urls import Base


def read_data(document: Document, url: str, base: Base, kinds: Sequence[str]) -> dict[str, Any]:
    """A field for each kind, which is None where the page is no such thing. Changes no node."""
    markup = Markup(document)
    fields: dict[str, Any] = dict.fromkeys(kinds)
    if "product" in fields:
        # Imported here, as price-parser takes a while to load.
        from crawlerproj.extract.html.data.product import read_product

        fields["product"] = read_product(document, markup, url, base)
    if "article" in fields:
        fields["article"] = read_article(document, markup, url)
    if "schema" in fields:
        fields["schema"] = markup.as_found()
    return fields
