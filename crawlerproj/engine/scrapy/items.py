"""What a pipeline has made of a page, as JSON."""

from typing import Any

from crawlerproj.store.codec import to_json


def item_json(item: Any) -> bytes:
    """Raises TypeError for what is no item."""
    if isinstance(item, dict):
        return to_json(item)
    from itemadapter import ItemAdapter  # It imports every library whose items it knows.

    return to_json(dict(ItemAdapter(item)))
