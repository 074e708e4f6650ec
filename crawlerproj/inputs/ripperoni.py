"""Ripperoni's state.json, as options."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from crawlerproj.errors import UsageError
from crawlerproj.inputs.suggestions import did_you_mean
from crawlerproj.option_types import Seconds

logger = logging.getLogger(__name__)

_CRAWLER = {
    "startUrls": "urls",
    "domain": "domain",
    "delimiter": "delimiter",
    "target": "target",
    "maxPages": "limit",
    "concurrency": "concurrency",
    "rateLimitMs": "delay",
    "jitterMs": "jitter",
}
_OUTPUT = {"basePath": "out", "format": "formats"}
_PACE = ("rateLimitMs", "jitterMs")
_KNOWN = ("crawler", "output", "baseUrl", "cache", *_PACE)


def is_state(values: Mapping[str, object]) -> bool:
    return isinstance(values.get("crawler"), dict)


def translate(state: Mapping[str, Any], path: Path) -> dict[str, object]:
    # The outer pace is that of Ripperoni's scraper, whose job the crawl does too.
    crawler = {key: state[key] for key in _PACE if key in state} | state["crawler"]
    options: dict[str, object] = {}
    for key, value in crawler.items():
        if key not in _CRAWLER:
            raise UsageError(f"{path}: unknown key crawler.{key}{did_you_mean(key, _CRAWLER)}")
        options[_CRAWLER[key]] = _seconds(value, key, path) if key in _PACE else value
    if isinstance(output := state.get("output"), dict):
        options |= {name: output[key] for key, name in _OUTPUT.items() if key in output}
    if unused := [key for key in state if key not in _KNOWN and not key.startswith("$")]:
        logger.warning("%s: not used from a Ripperoni state: %s", path, ", ".join(unused))
    return options


def _seconds(milliseconds: object, key: str, path: Path) -> float | None:
    if milliseconds is None:
        return None
    try:
        return TypeAdapter[float](Seconds).validate_python(milliseconds) / 1000
    except ValidationError:
        raise UsageError(f"{path}: {key} should be a number of milliseconds, 0 or more") from None
