"""Which network addresses a crawl may contact."""

from enum import StrEnum
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_THIS_HOST = ip_network("0.0.0.0/8")
_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"))


class Kind(StrEnum):
    PUBLIC = "public"
    LOOPBACK = "loopback"
    PRIVATE = "private"
    LINK_LOCAL = "link-local"


def kind_of(address: str) -> Kind:
    """Classifies an IP address. Raises ValueError if `address` is not one."""
    ip = _unwrapped(ip_address(address))
    if ip.is_loopback or ip.is_unspecified or ip in _THIS_HOST:
        return Kind.LOOPBACK
    if ip.is_link_local:
        return Kind.LINK_LOCAL
    site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return Kind.PUBLIC if ip.is_global and not (ip.is_multicast or site_local) else Kind.PRIVATE


@lru_cache(maxsize=1024)
def literal_kind(hostname: str) -> Kind | None:
    """The kind of a host that is written as an address, and None for a name."""
    try:
        return kind_of(hostname)
    except ValueError:
        return None


class AddressPolicy:
    """Allows public addresses, and as many of the others as `allow_private` or the seeds open."""

    def __init__(self, allow_private: bool | None) -> None:
        self._follows_seeds = allow_private is None
        self._open = set(Kind) if allow_private else {Kind.PUBLIC}

    def add_seed(self, kind: Kind) -> None:
        if self._follows_seeds:
            self._open.add(kind)

    def permits(self, kind: Kind) -> bool:
        return kind in self._open


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one carries and so reaches, or else the address itself."""
    if isinstance(ip, IPv4Address) or ip.is_loopback:
        return ip
    if any(ip in network for network in _CARRY_IPV4):
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour or ip
