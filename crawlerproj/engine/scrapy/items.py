"""A page's record among the items of a project's middlewares and pipelines."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scrapy import Request

from crawlerproj.records import Visit
from crawlerproj.store.codec import to_json


@dataclass(slots=True)
class PendingRecord:
    """What is to become of a record that is in the pipelines."""

    original: bytes  # As JSON, before any of a project's own components saw it.
    stays_queued: bool = False  # The crawl is stopping, and the page is to wait for a resume.


def item_json(item: Any) -> bytes:
    """An item as JSON. Raises TypeError for what is no item."""
    return to_json(_fields(item))


def split_output(output: list[Any], visit: Visit) -> tuple[Any, list[Any], list[Request]]:
    """Sorts the middlewares' output into the page's record, if there, other items and requests."""
    requests = [it for it in output if isinstance(it, Request)]
    items = [it for it in output if not (it is None or isinstance(it, Request | Visit))]
    record = None
    if visit.page is not None:
        record = next((item for item in items if item is visit.page), None)
        if record is None:
            record = _replacement([item for item in items if id(item) not in visit.extras], visit)
    return record, [item for item in items if item is not record], requests


def _replacement(items: list[Any], visit: Visit) -> Any:
    """The item that a middleware has made of the record, known by its hash, URL or place."""
    for name, value in (("content_hash", visit.content_hash), ("url", visit.lease.url)):
        for item in items:
            try:
                if _fields(item).get(name) == value:
                    return item
            except TypeError:
                continue
    return items[0] if items else None


def _fields(item: Any) -> Mapping[str, Any]:
    if isinstance(item, dict):
        return item
    from itemadapter import ItemAdapter  # It imports every library whose items it knows.

    return dict(ItemAdapter(item))
