"""Reads a `Set-Cookie` header as browsers do (RFC 6265, section 5).

The standard library and aiohttp drop a whole cookie over one attribute that they can't read.
"""

import calendar
import contextlib
import re
from email.utils import parsedate
from urllib.parse import urlsplit

from crawlerproj.rules.addresses import literal_kind
from crawlerproj.rules.cookies import Cookie

_MOST_BYTES = 4096
_LONGEST_LIFE = 400 * 24 * 3600
_CONTROL = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_SECONDS = re.compile(r"[-+]?[0-9]+")


def cookie_from(header: bytes, url: str, now: float) -> Cookie | None:
    """The cookie that a reply from `url` sets, if any. Bytes that aren't UTF-8 are escaped."""
    if _CONTROL.search(header) or len(header.partition(b";")[0].strip()) > _MOST_BYTES + 1:
        return None
    pair, *rest = header.decode(errors="surrogateescape").split(";")
    name, value = _sides(pair if "=" in pair else f"={pair}")
    attributes = {key.lower(): setting for key, setting in map(_sides, rest)}
    parts = urlsplit(url)
    domain = _domain(attributes.get("domain", ""), parts.hostname or "")
    if not domain or not (name or value):
        return None
    path = attributes.get("path", "")
    if not path.startswith("/"):
        path = parts.path.rpartition("/")[0] or "/"
    secure, http_only = "secure" in attributes, "httponly" in attributes
    return Cookie(name, value, domain, path, secure, http_only, _expiry(attributes, now))


def _sides(pair: str) -> tuple[str, str]:
    left, _, right = pair.partition("=")
    return left.strip(" \t"), right.strip(" \t")


def _domain(named: str, hostname: str) -> str | None:
    """Where the cookie goes, or None if the host may not set one there."""
    domain = named.lower().removeprefix(".")
    if not domain:
        return hostname
    if "." not in domain.rstrip(".") or literal_kind(hostname):
        return hostname if domain == hostname else None
    return f".{domain}" if f".{hostname}".endswith(f".{domain}") else None


def _expiry(attributes: dict[str, str], now: float) -> float | None:
    """When the cookie ends. An attribute that can't be read counts as absent."""
    expiry = None
    if _SECONDS.fullmatch(seconds := attributes.get("max-age", "")):
        expiry = now + float(seconds)
    else:
        with contextlib.suppress(ValueError, OverflowError, IndexError):
            date = parsedate(attributes.get("expires", "").strip('"').replace("-", " "))
            expiry = calendar.timegm(date) if date else None
    return None if expiry is None else min(max(expiry, 1), now + _LONGEST_LIFE)
