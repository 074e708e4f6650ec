"""The fields that the option `data` adds to a record."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from turbohtml import Document

from crawlerproj.extract.html.data.article import read_article
from crawlerproj.extract.html.data.markup import Markup
from crawlerproj.urls import Base

logger = logging.getLogger(__name__)


def read_data(document: Document, url: str, base: Base, kinds: Sequence[str]) -> dict[str, Any]:
    """A field for each kind, which is None where the page is no such thing. Changes no node."""
    markup = Markup(document)
    fields: dict[str, Any] = dict.fromkeys(kinds)
    if "product" in fields:
        # Imported here, as price-parser takes a while to load.
        from crawlerproj.extract.html.data.product import read_product

        fields["product"] = _or_none(lambda: read_product(document, markup, url, base), url)
    if "article" in fields:
        fields["article"] = _or_none(lambda: read_article(document, markup, url), url)
    if "schema" in fields:
        fields["schema"] = _or_none(markup.as_found, url)
    return fields


def _or_none(read: Callable[[], dict[str, Any] | None], url: str) -> dict[str, Any] | None:
    """Reads one field. A fault costs that field, and not the page's text and links."""
    try:
        return read()
    except Exception as error:
        logger.warning("Could not read the data of %s: %r", url, error)
        return None
