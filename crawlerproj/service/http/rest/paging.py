"""Pagination of REST lists: the `page` and `per_page` parameters, and the response's `meta`."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import Depends, Query

from crawlerproj.service.store import PageWindow


async def _window(
    page: Annotated[int, Query(ge=1, le=10**7)] = 1,
    per_page: Annotated[int, Query(ge=1, le=100)] = 20,
) -> PageWindow:
    return PageWindow(page, per_page)


Paged = Annotated[PageWindow, Depends(_window)]


def many(items: Iterable[object], total: int, window: PageWindow) -> dict[str, Any]:
    pages = -(-total // window.per_page)
    return {"data": list(items), "meta": {**window._asdict(), "total": total, "total_pages": pages}}
