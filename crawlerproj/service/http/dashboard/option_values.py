"""Converts between the text in a form and the options of a request."""

import json
import re
from collections.abc import Mapping
from typing import Any

from crawlerproj.inputs.load import validated
from crawlerproj.inputs.url_lists import split_urls
from crawlerproj.option_types.patterns import split_rule
from crawlerproj.options import Options
from crawlerproj.service.errors import Issue, invalid
from crawlerproj.service.http.dashboard.forms import ON, Field, Form
from crawlerproj.service.http.dashboard.option_fields import LOGIN_URL, OPTION_FIELDS
from crawlerproj.service.http.dashboard.secret_fields import pairs_in, text_of_pairs

_LIMIT = 100
_MAX_CHARACTERS = 16 * 1024
# What the API takes an absent option for, where that isn't the option's own default.
_WHEN_ABSENT = {"urls": [], "limit": _LIMIT, "depth": 1, "formats": []}
_BLANK_WHEN_ABSENT = ("chunk_size", "scroll", "timeout", "max_bytes")
_NULL_WHEN_BLANK = ("limit", "depth")  # Leaving these out would mean 100 pages, or one link deep.
_OF_LOGIN = {LOGIN_URL: "url", "login": "fields"}


def default_values() -> dict[str, str]:
    """Returns the values that a new job's form starts with."""
    return values_of({"limit": None, "depth": None, "formats": ["jsonl", "csv", "markdown"]})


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
        try:
            request = _with_change(request, it, form, before)
        except (ValueError, RecursionError) as error:
            issues.append(Issue(it.name, str(error)))
    if not issues and (login := request.get("login")):
        missing = (name for name, part in _OF_LOGIN.items() if not login.get(part))
        issues = [Issue(name, "is needed to sign in") for name in missing]
    if issues:
        raise invalid(issues)
    return request


def _with_change(
    request: dict[str, Any], field: Field, form: Form, before: Mapping[str, Any]
) -> dict[str, Any]:
    """Returns the request with one option taken from the form. Raises `ValueError`."""
    name = field.name
    if name in _OF_LOGIN:
        return _with_login(request, name, form, before)
    others = {key: it for key, it in request.items() if key not in (name, *field.aliases)}
    if form.values[name] or field.kind == "switch" or name in _NULL_WHEN_BLANK:
        return others | {name: _value(field, form, before)}
    return others


def _with_login(
    request: dict[str, Any], name: str, form: Form, before: Mapping[str, Any]
) -> dict[str, Any]:
    """Returns the request with one part of its `login` taken from the form."""
    text, kept = form.values[name], (before.get("login") or {}).get("fields", {})
    value = text if name == LOGIN_URL else pairs_in(name, text, kept)
    login = (request.get("login") or {}) | {_OF_LOGIN[name]: value}
    others = {option: it for option, it in request.items() if option != "login"}
    return others | {"login": login} if any(login.values()) else others


def _option(field: Field, request: Mapping[str, Any]) -> object:
    name = field.name
    if name in _OF_LOGIN:
        return (request.get("login") or {}).get(_OF_LOGIN[name])
    if name == "render" and request.get("jsRendering"):
        return "always"
    if name in request and (field.kind == "secrets" or name == "urls"):
        return request[name]
    spellings = (it for it in (name, *field.aliases) if it in request and it != "jsRendering")
    default = None if name in _BLANK_WHEN_ABSENT else Options.model_fields[name].default
    absent = _WHEN_ABSENT.get(name, default)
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
        between = "\n" if field.kind == "lines" else ", "
        return between.join(f"{name}={_rule_text(rule)}" for name, rule in value.items())
    if isinstance(value, list):
        return "\n".join(value)
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _value(field: Field, form: Form, before: Mapping[str, Any]) -> object:
    text = form.values[field.name]
    if field.kind == "switch":
        return bool(text)
    if field.kind == "secrets":
        return pairs_in(field.name, text, kept=before.get(field.name) or {})
    if field.name == "extract":
        return text if text.startswith("{") else _rules(form.lines(field.name))
    if field.name == "urls":
        return [url for line in form.lines("urls") for url in split_urls(line)]
    if field.kind in ("lines", "many"):
        return form.lines(field.name)
    if field.kind == "number" and re.fullmatch(r"-?[0-9]{1,15}", text):
        return int(text)
    return text or None


def _rules(lines: list[str]) -> dict[str, object]:
    return {name: rule for line in lines for name, rule in split_rule(line).items()}


def _rule_text(rule: object) -> str:
    return rule if isinstance(rule, str) else json.dumps(rule, ensure_ascii=False)
