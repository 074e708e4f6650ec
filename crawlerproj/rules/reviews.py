"""Recognises the addresses of an item's reviews, whose pages tend to repeat its price."""

import re
from collections.abc import Container

_REVIEWS = re.compile(r"(https?://[^/]+/[^?#]+?)/(?:reviews?|comments|questions)(?:[/?]|$)")


def reviewed_by(url: str, links: Container[str]) -> str | None:
    """The link to the item that a page is about, such as `/mug/` for `/mug/reviews/2`."""
    if found := _REVIEWS.match(url):
        return next((it for end in ("/", "", ".html") if (it := found[1] + end) in links), None)
    return None
