"""Converts between the text in a form and the options of a request."""

import json
import re
from collections.abc import Mapping
from typing import Any

from crawlerproj.inputs.load import validated
from crawlerproj.option_types.patterns import split_rule
from crawlerproj.options import Options
from crawlerproj.service.errors import Issue, invalid
from crawlerproj.service.http.dashboard.forms import ON, Field, Form
from crawlerproj.service.http.dashboard.option_fields import OPTION_FIELDS
from crawlerproj.service.http.dashboard.secret_fields import pairs_in, text_of_pairs
from crawlerproj.service.settings import Settings

_LIMIT = 100
_MAX_CHARACTERS = 16 * 1024
# What the API takes an absent option for, where that isn't the option's own default.
_WHEN_ABSENT = {"urls": [], "limit": _LIMIT, "depth": 1, "formats": []}


def default_values(settings: Settings) -> dict[str, str]:
    """Returns the values that a new job's form starts with."""
    limit, formats = min(_LIMIT, settings.max_pages), ["jsonl", "csv", "markdown"]
    return values_of({"limit": limit, "depth": None, "formats": formats})


def values_of(request: Mapping[str, Any]) -> dict[str, str]:
    """Converts a valid request to the text of each form field."""
    return {it.name: _text(it, _option(it, request)).strip() for it in OPTION_FIELDS}


def request_of(form: Form, before: Mapping[str, Any] = {}) -> dict[str, Any]:
    """Builds a request by applying the form's changed fields to `before`. Raises `ApiError`."""
    request, unchanged, issues = dict(before), values_of(before), []
    for it in OPTION_FIELDS:
        if it.name not in form.fields:
            continue
        text = form.values[it.name]
        if it.required and not text:
            issues.append(Issue(it.name, "is required"))
        if text == unchanged[it.name]:
            continue
        if len(text) > _MAX_CHARACTERS and it.name != "urls":  # It is read on the event loop.
            issues.append(Issue(it.name, f"is longer than {_MAX_CHARACTERS:,} characters"))
            continue
        for name in (it.name, *it.aliases):
            request.pop(name, None)
        try:
            if text or it.kind == "switch" or it.name == "depth":
                request[it.name] = _value(it, form, before)
        except (ValueError, RecursionError) as error:
            issues.append(Issue(it.name, str(error)))
    if issues:
        raise invalid(issues)
    return request


def _option(field: Field, request: Mapping[str, Any]) -> object:
    name = field.name
    if name == "render" and request.get("jsRendering"):
        return "always"
    if name in request and (field.kind == "secrets" or name == "urls"):
        return request[name]
    spellings = (it for it in (name, *field.aliases) if it in request and it != "jsRendering")
    absent = _WHEN_ABSENT.get(name, Options.model_fields[name].default)
    spelling = next(spellings, None)
    return validated({name: request[spelling]}).get(name, absent) if spelling else absent


def _text(field: Field, value: Any) -> str:
    if field.kind == "switch":
        return ON * bool(value)
    if field.kind == "secrets":
        return text_of_pairs(field.name, value or {})
    if field.kind == "many":
        return "\n".join(choice for choice in field.choices if choice in value)
    if isinstance(value, dict):
        return "\n".join(f"{name}={_rule_text(rule)}" for name, rule in value.items())
    if isinstance(value, list):
        return "\n".join(value)
    return "" if value is None else str(value)


def _value(field: Field, form: Form, before: Mapping[str, Any]) -> object:
    text = form.values[field.name]
    if field.kind == "switch":
        return bool(text)
    if field.kind == "secrets":
        return pairs_in(field.name, text, kept=before.get(field.name) or {})
    if field.name == "extract":
        return text if text.startswith("{") else _rules(form.lines(field.name))
    if field.kind in ("lines", "many"):
        return form.lines(field.name)
    if field.kind == "number" and re.fullmatch(r"-?[0-9]{1,15}", text):
        return int(text)
    return text or None


def _rules(lines: list[str]) -> dict[str, object]:
    return {name: rule for line in lines for name, rule in split_rule(line).items()}


def _rule_text(rule: str | list[str]) -> str:
    return rule if isinstance(rule, str) else json.dumps(rule, ensure_ascii=False)
