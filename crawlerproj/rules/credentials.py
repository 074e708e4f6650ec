"""Which requests carry the user's headers and cookies."""

from collections.abc import Collection, Mapping

from crawlerproj.urls import hostname_of, origin_of, split

_DEFAULT_PORTS = {"http": 80, "https": 443}


class CredentialHosts:
    def __init__(self, first_seed: str, named: Collection[str] = ()) -> None:
        scheme, host, _ = split(first_seed)
        self._https_only = scheme == "https"
        self._named = frozenset(named)
        bare = host.removeprefix("www.")
        self._default = frozenset() if named else {bare, f"www.{bare}"}

    @property
    def names(self) -> list[str]:
        """The host names, less their ports."""
        return [hostname_of(host) for host in (*self._named, *self._default)]

    def trusts(self, url: str) -> bool:
        scheme, host, _ = split(url)
        if self._https_only and scheme != "https":
            return False
        # A host that the user names without a port is trusted on every port.
        hostname = hostname_of(host)
        spellings = (host, hostname, f"[{hostname}]", f"{host}:{_DEFAULT_PORTS[scheme]}")
        return host in self._default or not self._named.isdisjoint(spellings)


class Credentials:
    """Chooses the headers and cookies that a request may carry.

    `logins` has an `Authorization` header for each origin that was seeded with a login.
    """

    def __init__(
        self,
        hosts: CredentialHosts,
        headers: Mapping[str, str],
        cookies: Mapping[str, str],
        logins: Mapping[str, str],
    ) -> None:
        self._hosts, self._logins = hosts, logins
        self._headers = {name.title(): value for name, value in headers.items()}
        if pairs := [f"{name}={value}" for name, value in cookies.items()]:
            typed = self._headers.get("Cookie")
            self._headers["Cookie"] = "; ".join([typed, *pairs] if typed else pairs)

    def for_url(self, url: str) -> dict[str, str]:
        login = self._logins.get(origin_of(url))
        headers = {"Authorization": login} if login else {}
        return headers | self._headers if self._headers and self._hosts.trusts(url) else headers
