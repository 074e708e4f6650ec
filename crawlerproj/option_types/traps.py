"""Prefix budgets and the checks of trap control."""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Literal

from pydantic import (
    TypeAdapter,
    ValidationError,
)

from crawlerproj.option_types.strings import Count, Positive, quoted, sendable_text, split_pairs
from crawlerproj.rules.traps.policy import TrapPolicy


def split_budgets(text: str) -> object:
    if not text.startswith("/"):
        return text
    return split_pairs(re.split(r",\s*(?=/)", text), "=", "a number, '/archive/=100'")


def valid_budget(value: Any) -> int | dict[str, int]:
    """Checked apart from the union, which would report a fault once for each of its members."""
    try:
        if not isinstance(value, Mapping):
            return TypeAdapter(Positive).validate_python(value)
        budgets = TypeAdapter(dict[str, Count]).validate_python(value)
    except ValidationError:
        raise ValueError(
            'should be a whole number above 0, or a map such as {"/archive/": 100}'
        ) from None
    for prefix in budgets:
        if not sendable_text(prefix).startswith("/") or "*" in prefix:
            raise ValueError(f"{quoted(prefix)} is not a path prefix such as /archive/")
    return budgets


def trap_checks(value: object) -> dict[str, int | str | None]:
    if not isinstance(value, Mapping):
        raise ValueError('should be a map such as {"path_depth": 12, "fan_out": null}')
    names = [check.name for check in fields(TrapPolicy)]
    checks: dict[str, int | str | None] = {}
    for name, given in value.items():
        if name not in names:
            raise ValueError(f"there is no check {quoted(str(name))}, only {', '.join(names)}")
        # TOML has no null.
        off = given is False or str(given).lower() in ("none", "null", "off", "false")
        wanted: Any = Literal["suspect", "refuse"] if name == "signs" else Positive | None
        try:
            checks[name] = TypeAdapter(wanted).validate_python(None if off else given)
        except ValidationError:
            form = "suspect or refuse" if name == "signs" else "a whole number above 0, or null"
            raise ValueError(f"{name} should be {form}") from None
    return checks
