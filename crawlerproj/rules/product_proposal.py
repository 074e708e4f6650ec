"""Decides whether a regex can pick a sample's products, or whether that takes `only`."""

import re
from collections.abc import Collection

from crawlerproj.rules.sample import Sample
from crawlerproj.rules.target_regex import target_for

_FEWEST_PRODUCTS = 3
_LEAST_SHARE = 0.1  # Of the read pages. Any site has the odd page that looks like a product.
_MOST_STRAYS = 0.1  # Of the products, or one: a product may well go unrecognised.


def is_a_shop(products: Collection[str], sample: Sample, target: str | None) -> bool:
    """Whether there are several products, and the `target` that URLs suggest takes some."""
    found = _grouped(products, sample)
    enough = max(_FEWEST_PRODUCTS, _LEAST_SHARE * len(sample.links))
    return len(found) >= enough and any(re.search(target or "", url) for url in found)


def product_target(products: Collection[str], sample: Sample) -> str | None:
    """A regex for the patterns that hold products. None if it takes other read pages too."""
    found = _grouped(products, sample)
    regex = target_for(list(dict.fromkeys(sample.pattern_of[url] for url in found)), sample)
    strays = [url for url in sample.links if url not in products and re.search(regex, url)]
    return regex if len(strays) <= max(1, _MOST_STRAYS * len(found)) else None


def _grouped(products: Collection[str], sample: Sample) -> list[str]:
    return [url for url in sample.pattern_of if url in products]
