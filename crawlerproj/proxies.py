"""Which proxy a URL goes through: the one given, or the one that the environment names."""

import ipaddress
import re
import urllib.request
from urllib.parse import urlsplit

from crawlerproj.errors import UsageError
from crawlerproj.option_types.network import valid_proxy

_DEFAULT_PORTS = {"http": 80, "https": 443}
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):(\d+)")


class Proxies:
    """Reads `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy`, or the system's settings."""

    def __init__(self, given: str | None = None) -> None:
        """Raises `UsageError` for a variable that names no proxy, rather than go without one."""
        found = {"all": given} if given else urllib.request.getproxies()
        self._by_scheme = {
            scheme: _checked(name, found[name])
            for scheme in _DEFAULT_PORTS
            if (name := scheme if scheme in found else "all") in found
        }
        self._exceptions = found.get("no", "").lower().replace(",", " ").split()
        # macOS and Windows keep a list of exceptions beside their own proxy settings.
        self._asks_system = not given and not urllib.request.getproxies_environment()

    def __bool__(self) -> bool:
        return bool(self._by_scheme)

    def for_url(self, url: str) -> str | None:
        """The URL of the proxy, or None to connect directly."""
        parts = urlsplit(url)
        if not (proxy := self._by_scheme.get(parts.scheme)):
            return None
        hostname, port = parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme]
        if any(_covers(entry, hostname.rstrip("."), port) for entry in self._exceptions):
            return None
        return None if self._asks_system and urllib.request.proxy_bypass(hostname) else proxy


def is_socks(proxy: str) -> bool:
    return proxy.startswith("socks")


def _checked(name: str, proxy: str) -> str:
    try:
        return valid_proxy(proxy)
    except ValueError as error:
        raise UsageError(f"The environment variable {name}_proxy: {error}") from None


def _covers(entry: str, hostname: str, port: int) -> bool:
    """Whether an entry of `no_proxy` names a host: by domain, address or range, and any port."""
    if with_port := _WITH_PORT.fullmatch(entry):
        entry = with_port[1]
        if int(with_port[2]) != port:
            return False
    try:
        network = ipaddress.ip_network(re.sub(r"[][]", "", entry), strict=False)
        return ipaddress.ip_address(hostname) in network
    except ValueError:
        domain = entry.lstrip("*").strip(".")
        return entry == "*" or hostname == domain or hostname.endswith(f".{domain}")
