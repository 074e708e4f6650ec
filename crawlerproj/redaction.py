"""Hides the logins in text that an error quotes, where a URL may be mistyped or half written."""

import re

_AUTHORITY = re.compile(r"://([^/?#]*)")
_SCHEME = re.compile(r"(?:[\w+.-]+:/+|//)?")
_TOKEN_AND_HOST = re.compile(r"[^/?#\[(\s]+@")


def without_url_logins(text: str) -> str:
    """Hides the login of each `scheme://` URL in a text, such as a selector or a regex.

    A password may hold any character unescaped, so all up to the last `@` goes.
    """
    end = text.rfind("@")
    for authority in _AUTHORITY.finditer(text, 0, end + 1):
        if ":" in authority[1] or "@" in authority[1]:
            return f"{text[: authority.start(1)]}***{text[end:]}"
    return text


def without_logins(text: str) -> str:
    """Hides logins in a text that may be meant as an address, even one that lacks its scheme."""
    start, end = len(_SCHEME.findall(text)[0]), text.rfind("@")
    if end > start and (":" in text[start:end] or _TOKEN_AND_HOST.match(text, start)):
        return f"{text[:start]}***{text[end:]}"
    return without_url_logins(text)
