"""Holds every connection to the address policy, on the addresses that it will really use."""

import asyncio
import socket
from collections.abc import Iterable

from aiohttp.abc import AbstractResolver, ResolveResult

from crawlerproj.engine.fetch.look_ups import Address, LookUps
from crawlerproj.rules.addresses import AddressPolicy, Kind, kind_of, literal_kind
from crawlerproj.urls import host_of, hostname_of

_SEEDS_RESOLVED_FIRST = 32  # The hosts of a longer list open their kind when they are reached.
_NUMERIC = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV


class AddressRefused(Exception):
    """Not an OSError, which the HTTP client would pass off as a failed look-up."""

    def __init__(self, hostname: str, kind: Kind) -> None:
        super().__init__(f"{hostname} is a {kind} address")


class GuardedResolver(AbstractResolver):
    def __init__(
        self, allow_private: bool | None, seeds: Iterable[str], look_ups: LookUps | None = None
    ) -> None:
        self.look_ups = look_ups or LookUps()
        self.proxies: set[tuple[str, int]] = set()  # The user chose these, wherever they are.
        self._policy = AddressPolicy(allow_private)
        self._seeds = dict.fromkeys(hostname_of(host_of(seed)) for seed in seeds)
        # Only a name's first answer counts, so a public seed can't turn into a loopback one.
        self._kinds: dict[str, Kind] = {}
        self._seeds_resolved: asyncio.Future[list[Kind]] | None = None
        for kind in filter(None, map(literal_kind, self._seeds)):
            self._policy.add_seed(kind)

    def knows(self, hostname: str) -> bool:
        """Whether a host can be connected to, or found dead, without waiting for a look-up."""
        return self.look_ups.has_answer(hostname) or literal_kind(hostname) is not None

    async def check(self, hostname: str) -> Kind:
        """The host's kind. Raises `AddressRefused` if it may not be contacted."""
        kind = await self._kind_of(hostname)
        if not self._policy.permits(kind):
            if self._seeds_resolved is None:
                first = list(self._seeds)[:_SEEDS_RESOLVED_FIRST]
                self._seeds_resolved = asyncio.gather(*map(self._kind_of, first))
            await asyncio.shield(self._seeds_resolved)
            if not self._policy.permits(kind):
                raise AddressRefused(hostname, kind)
        return kind

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await self._look_up(host, port)
        if (host, port) in self.proxies:
            return found
        return self._filter(host, found)

    async def permitted(self, host: str, port: int) -> list[str]:
        """The addresses that may be contacted, with no exception for a proxy's."""
        return [result["host"] for result in self._filter(host, await self._look_up(host, port))]

    def _filter(self, host: str, found: list[ResolveResult]) -> list[ResolveResult]:
        kind = self._remember(host, found)
        permitted = [result for result in found if self._policy.permits(kind_of(result["host"]))]
        if not permitted:
            raise AddressRefused(host, kind_of(found[0]["host"]) if found else kind)
        return permitted

    async def close(self) -> None:
        """Nothing is held open."""

    async def _kind_of(self, hostname: str) -> Kind:
        if hostname not in self._kinds:
            if kind := literal_kind(hostname):
                self._kinds[hostname] = kind
                return kind
            try:
                return self._remember(hostname, await self._look_up(hostname))
            except OSError:  # The fetch will say so, unless a proxy knows it.
                return Kind.PUBLIC
        return self._kinds[hostname]

    def _remember(self, hostname: str, found: list[ResolveResult]) -> Kind:
        if hostname not in self._kinds:
            kinds = [kind_of(result["host"]) for result in found]
            self._kinds[hostname] = kinds[0] if kinds and Kind.PUBLIC not in kinds else Kind.PUBLIC
            if hostname in self._seeds:
                self._policy.add_seed(self._kinds[hostname])
        return self._kinds[hostname]

    async def _look_up(self, host: str, port: int = 0) -> list[ResolveResult]:
        if literal_kind(host):
            found = [Address(socket.AF_INET6 if ":" in host else socket.AF_INET, host)]
        elif not (found := await self.look_ups.addresses(host)):
            raise socket.gaierror(socket.EAI_NONAME, f"no address found for {host}")
        return [
            ResolveResult(hostname=host, host=ip, port=port, family=family, proto=0, flags=_NUMERIC)
            for family, ip in found
        ]
