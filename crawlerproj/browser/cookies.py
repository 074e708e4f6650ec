"""`Cookie` headers as entries for Chromium's jar."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit


def cookies_in(headers: Mapping[str, str]) -> dict[str, str]:
    line = ";".join(value for name, value in headers.items() if name.lower() == "cookie")
    pairs = (pair.strip().partition("=") for pair in line.split(";"))
    return {name: value for name, _, value in pairs if name}


def jar_entries(cookies: Mapping[str, str], url: str) -> list[dict[str, Any]]:
    """Bound to the URL's scheme, host and port, as the user's credentials are."""
    parts = urlsplit(url)
    secure = parts.scheme == "https"
    place = {
        "url": f"{parts.scheme}://{parts.netloc}/",
        "sourceScheme": "Secure" if secure else "NonSecure",
        "sourcePort": parts.port or (443 if secure else 80),
    }
    return [{"name": name, "value": value, **place} for name, value in cookies.items()]
