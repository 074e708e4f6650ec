"""A cookie as files, the HTTP client and the browser all know it."""

from typing import NamedTuple


class Cookie(NamedTuple):
    name: str
    value: str
    domain: str  # With a leading dot if it also goes to subdomains.
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    expires: float | None = None  # Seconds since 1970. None lasts as long as the crawl.

    @property
    def identity(self) -> tuple[str, str, str]:
        """What a later cookie must share with this one to replace it."""
        return self.domain, self.path, self.name

    def is_for(self, hostname: str) -> bool:
        is_wide = self.domain.startswith(".")
        return f".{hostname}".endswith(self.domain) if is_wide else hostname == self.domain

    def __repr__(self) -> str:
        return f"<Cookie {self.name} for {self.domain}{self.path}>"


def site_of(domain: str) -> str:
    """The last two labels of a domain, which the hosts that share cookies have in common."""
    return ".".join(domain.lstrip(".").split(".")[-2:])
