"""Decides whether a page is one product, and weighs its markup against what it shows."""

from typing import Any

from turbohtml import Document

from crawlerproj.extract.html.data.declared import declared_products, open_graph_product
from crawlerproj.extract.html.data.markup import Markup
from crawlerproj.extract.html.data.money import currency_of, sums_in, written
from crawlerproj.urls import Base
import re


def read_product(document: Document, markup: Markup, url: str, base: Base) -> dict[str, Any] | None:
    products = declared_products(markup, url)
    it = products[0] if len({p.name for p in products}) == 1 else open_graph_product(markup)
    heading = document.find("h1")
    if not it.prices:
        if (
            heading is None
            or heading.parent is None
            or len(heading.parent.select("[class*=price]")) not in (1, 2, 3)
        ):
            return None
        sums = [
            s
            for p in heading.parent.select("[class*=price]")
            for s in sums_in(" ".join(p.text.split()))
        ]
        if not sums:
            return None
        it.prices, it.currency = [min(sums)[0]], min(sums)[1]
        it.sku = document.re_first(re.compile(r"(?:SKU|UPC|Artikelnummer):?\s*(\w+)"))
    return {
        "name": it.name or (heading.text.strip() if heading else None),
        "price": written(it.prices[0]),
        "regular_price": written(it.regular_price),
        "currency": currency_of(it.currency, []),
        "sku": it.sku,
        "gtin": it.gtin,
        "brand": it.brand,
        "availability": it.availability,
        "images": list(filter(None, map(base.resolve, it.images))),
        "description": it.description,
    }
