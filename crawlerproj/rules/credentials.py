"""Which requests carry the user's headers and cookies."""

from collections.abc import Collection

from crawlerproj.urls import hostname_of, split

_DEFAULT_PORTS = {"http": 80, "https": 443}


class CredentialHosts:
    def __init__(self, first_seed: str, named: Collection[str] = ()) -> None:
        scheme, host, _ = split(first_seed)
        self._https_only = scheme == "https"
        self._named = frozenset(named)
        bare = host.removeprefix("www.")
        self._default = frozenset() if named else {bare, f"www.{bare}"}

    def trusts(self, url: str) -> bool:
        scheme, host, _ = split(url)
        if self._https_only and scheme != "https":
            return False
        # A host that the user names without a port is trusted on every port.
        hostname = hostname_of(host)
        spellings = (host, hostname, f"[{hostname}]", f"{host}:{_DEFAULT_PORTS[scheme]}")
        return host in self._default or not self._named.isdisjoint(spellings)
