"""The value of `login`. Messages never quote a field's value."""

from collections.abc import Mapping

from crawlerproj.option_types.network import seed_url, without_login, without_query
from crawlerproj.option_types.strings import UNSENDABLE

LoginMap = dict[str, str | dict[str, str]]

_EXAMPLE = '{"url": "https://example.com/login", "fields": {"user": "ann", "password": "…"}}'


def refuse_text(text: str) -> LoginMap:
    if text:
        raise ValueError(f"write a JSON object such as {_EXAMPLE}")
    return {}


def valid_login(value: object) -> LoginMap:
    if value == {}:
        return {}
    if not isinstance(value, Mapping) or value.keys() != {"url", "fields"}:
        raise ValueError(f"should have a `url` and `fields` and nothing else, as in {_EXAMPLE}")
    return {"url": _valid_url(value["url"]), "fields": _valid_fields(value["fields"])}


def parts_of(login: LoginMap) -> tuple[str, dict[str, str]]:
    """The URL and the fields of a valid `login`."""
    url, fields = login["url"], login["fields"]
    assert isinstance(url, str)
    assert isinstance(fields, dict)
    return url, fields


def without_values(login: LoginMap) -> LoginMap:
    url, fields = parts_of(login)
    return {"url": without_query(url), "fields": dict.fromkeys(fields, "***")}


def _valid_url(url: object) -> str:
    try:
        return without_login(seed_url(url if isinstance(url, str) else ""))
    except ValueError:
        raise ValueError("`url` should be like https://example.com/login") from None


def _valid_fields(fields: object) -> dict[str, str]:
    if not isinstance(fields, Mapping) or not fields:
        raise ValueError("`fields` should map the names of the form's fields to their values")
    for name, value in fields.items():
        if not isinstance(name, str) or not name or UNSENDABLE.search(name):
            raise ValueError("a name in `fields` is empty, or holds a control character")
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise ValueError(f"the value of {name} should be a string")
        if UNSENDABLE.search(str(value)):
            raise ValueError(f"the value of {name} holds a line break or a control character")
    return {name: str(value) for name, value in fields.items()}
