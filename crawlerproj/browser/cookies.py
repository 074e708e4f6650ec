"""Cookies on their way into Chromium's jar, and out of it."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from crawlerproj.rules.cookies import Cookie


def cookies_in(headers: Mapping[str, str]) -> dict[str, str]:
    line = ";".join(value for name, value in headers.items() if name.lower() == "cookie")
    pairs = (pair.strip().partition("=") for pair in line.split(";"))
    return {name: value for name, _, value in pairs if name}


def jar_entries(given: Mapping[str, str], jar: Iterable[Cookie], url: str) -> list[dict[str, Any]]:
    """The arguments of `Network.setCookie` for a page's cookies.

    Those of its host are bound to its scheme and port, as the user's credentials are.
    """
    parts = urlsplit(url)
    secure, hostname = parts.scheme == "https", parts.hostname or ""
    bound: dict[str, Any] = {
        "url": f"{parts.scheme}://{parts.netloc}/",
        "sourceScheme": "Secure" if secure else "NonSecure",
        "sourcePort": parts.port or (443 if secure else 80),
    }
    entries, unknown = [], dict(given)
    for cookie in jar:
        if cookie.secure and not secure:
            continue
        place = {"url": f"{parts.scheme}://{cookie.domain.lstrip('.')}/", "sourcePort": -1}
        if cookie.is_for(hostname):
            place = bound
            unknown.pop(cookie.name, None)
        entries.append(_entry(cookie) | place)
    return [*entries, *({"name": name, "value": it, **bound} for name, it in unknown.items())]


def changes(
    before: Iterable[Mapping[str, Any]], after: Iterable[Mapping[str, Any]]
) -> list[Cookie]:
    """The cookies that the browser has set between two readings. A removed one has expired."""
    old, new = ({it.identity: it for it in map(_cookie, jar)} for jar in (before, after))
    removed = (it._replace(expires=1) for identity, it in old.items() if identity not in new)
    return [*removed, *(it for identity, it in new.items() if old.get(identity) != it)]


def _entry(cookie: Cookie) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": cookie.name, "value": cookie.value, "path": cookie.path}
    entry |= {"secure": cookie.secure, "httpOnly": cookie.http_only}
    return entry | ({"domain": cookie.domain} if cookie.domain.startswith(".") else {})


def _cookie(entry: Mapping[str, Any]) -> Cookie:
    name, value, domain, path = (entry[key] for key in ("name", "value", "domain", "path"))
    expires = entry["expires"] if entry["expires"] > 0 else None
    return Cookie(name, value, domain, path, entry["secure"], entry["httpOnly"], expires)
