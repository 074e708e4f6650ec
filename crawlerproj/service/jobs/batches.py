"""Builds a batch from the good rows of its list, and records why the others are left out."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from crawlerproj.inputs.url_lists import Listed, Unusable, split_urls
from crawlerproj.service.address_policy import hostname_in, private_hosts
from crawlerproj.service.errors import Issue, invalid, invalid_value
from crawlerproj.service.jobs.spec import JobSpec, build_spec, checked_seed
from crawlerproj.service.records import Product
from crawlerproj.service.settings import Settings

SKIPPED_ROWS, SKIPPED_COUNT = "skippedRows", "skippedRowCount"  # Keys of a job's `input`.

_ROWS_KEPT = 1000
_MOST_PASSES = 20  # Each checks only some hosts. A list with private ones after that is refused.


def rows_of(urls: list[str]) -> Iterator[Listed]:
    """Numbers the entries of a JSON list as if they were lines."""
    return (Listed(line, url) for line, text in enumerate(urls, 1) for url in split_urls(text))


async def batch_of_good_rows(
    rows: Iterable[Listed | Unusable], body: dict[str, Any], field: str, settings: Settings
) -> JobSpec:
    """Builds a spec from `body` and the usable rows. Raises `ApiError` on `field` if none is."""
    checked = await asyncio.to_thread(lambda: [_checked(row) for row in rows])
    good = [row for row in checked if isinstance(row, Listed)]
    bad = [row for row in checked if isinstance(row, Unusable)]
    for _ in range(_MOST_PASSES):
        urls = [row.url for row in good]
        refused = await private_hosts(urls, allow_private=settings.allow_private)
        if not refused:
            break
        good, private = await asyncio.to_thread(_without_hosts, good, refused)
        bad += private
    bad.sort()
    if not good:
        issues = [Issue(field, f"line {row.line}: {row.reason}") for row in bad]
        raise invalid(issues) if issues else invalid_value(field, "holds no URLs")
    spec = await build_spec(Product.BATCH, body | {"urls": [row.url for row in good]}, settings)
    if not bad:
        return spec
    listed = [{"line": row.line, "reason": row.reason} for row in bad[:_ROWS_KEPT]]
    return replace(spec, input=spec.input | {SKIPPED_ROWS: listed, SKIPPED_COUNT: len(bad)})


def _checked(row: Listed | Unusable) -> Listed | Unusable:
    try:
        return Listed(row.line, checked_seed(row.url)) if isinstance(row, Listed) else row
    except ValueError as error:
        return Unusable(row.line, str(error))


def _without_hosts(
    rows: list[Listed], refused: dict[str, tuple[int, str]]
) -> tuple[list[Listed], list[Unusable]]:
    """Returns the rows of hosts that are not refused, and the others with their reasons."""
    good, bad = [], []
    for row in rows:
        if refusal := refused.get(hostname_in(row.url)):
            bad.append(Unusable(row.line, refusal[1]))
        else:
            good.append(row)
    return good, bad
