"""Reads `cookies_file`: a cookies.txt, or Playwright's storage state.

Messages name a cookie's place and never quote it, because they end up in logs.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crawlerproj.errors import UsageError
from crawlerproj.inputs.text_files import UNDECODED, read_text
from crawlerproj.option_types.strings import UNSENDABLE
from crawlerproj.rules.cookies import Cookie

_HTTP_ONLY = "#HttpOnly_"
_FLAGS = {"true": True, "false": False}
_DOMAIN = re.compile(r"(\.?[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?")
_LINE = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, with tabs between"


def read_cookies(path: Path) -> list[Cookie]:
    """Every cookie in a file, expired or not. Raises `UsageError`."""
    text = read_text(path, "cookies_file")
    try:
        cookies = list(_in_json(text) if text.lstrip().startswith(("{", "[")) else _in_lines(text))
    except ValueError as error:
        raise UsageError(f"cookies_file: {path}: {error}") from None
    if not cookies:
        raise UsageError(f"cookies_file: {path} holds no cookie")
    return cookies


def _in_lines(text: str) -> Iterator[Cookie]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        entry = line.removeprefix(_HTTP_ONLY)
        if not entry or entry.startswith("#"):
            continue
        # Pasting turns tabs into spaces, and editors trim the tab before an empty value.
        parts = entry.split("\t", 6) if "\t" in entry else entry.split(None, 6)
        try:
            domain, wide, path, secure, expiry, name, value = map(str.strip, [*parts, ""][:7])
            is_wide, is_secure = _FLAGS[wide.lower()], _FLAGS[secure.lower()]
            expires = float(expiry or 0)
        except (KeyError, ValueError):
            raise ValueError(f"line {number} should be {_LINE}") from None
        domain = "." * is_wide + domain.lstrip(".")
        cookie = Cookie(name, value, domain, path, is_secure, entry != line, expires)
        yield _checked(cookie, f"line {number}")


def _in_json(text: str) -> Iterator[Cookie]:
    try:
        state = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg} at line {error.lineno})") from None
    entries = state.get("cookies") if isinstance(state, dict) else state
    if not isinstance(entries, list):
        raise ValueError("has no list of `cookies`, as Playwright's storage state does")
    for number, entry in enumerate(entries, 1):
        yield _checked(_of_entry(entry, f"cookie {number}"), f"cookie {number}")


def _of_entry(entry: Any, place: str) -> Cookie:
    fields = {"path": "/", **entry} if isinstance(entry, dict) else {}
    for name in ("name", "value", "domain", "path"):
        if not isinstance(fields.get(name), str):
            raise ValueError(f"{place} has no string `{name}`")
    expires = fields.get("expires", fields.get("expirationDate")) or 0
    flags = [fields.get(name) or False for name in ("secure", "httpOnly")]
    if not isinstance(expires, int | float) or not all(isinstance(it, bool) for it in flags):
        raise ValueError(f"{place}: `expires` is a number, `secure` and `httpOnly` true or false")
    name, value, domain, path = (fields[name] for name in ("name", "value", "domain", "path"))
    return Cookie(name, value, domain, path, flags[0], flags[1], expires)


def _checked(cookie: Cookie, place: str) -> Cookie:
    if not (domain := _DOMAIN.fullmatch(cookie.domain.lower())):
        raise ValueError(f"{place} has no domain such as example.com")
    text = cookie.name + cookie.value
    if UNSENDABLE.search(text) or not {UNDECODED, ";", "\t"}.isdisjoint(text):
        raise ValueError(f"{place} holds a semicolon, a control character or bytes of no text")
    # Files write 0 or -1 for a cookie that lasts as long as the browser.
    expires = cookie.expires if 0 < (cookie.expires or 0) < 2**35 else None
    return cookie._replace(domain=domain[1], path=cookie.path or "/", expires=expires)
