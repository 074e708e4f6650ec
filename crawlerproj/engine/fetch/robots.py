"""What must be known of an origin before its first page: its kind of address and robots.txt."""

import math
import time
from dataclasses import dataclass
from functools import partial

from crawlerproj.engine.cluster.coordinator import Coordinator
from crawlerproj.engine.fetch.errors import fate_of
from crawlerproj.engine.fetch.fetcher import Fetcher, follow_redirects
from crawlerproj.engine.fetch.outages import Outages
from crawlerproj.engine.fetch.resolver import AddressRefused, GuardedResolver
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.notices import announce_wait
from crawlerproj.options import Options
from crawlerproj.records import Fate, Reason, skipped
from crawlerproj.rules import robots
from crawlerproj.rules.addresses import Kind
from crawlerproj.rules.outages import may_be_outage
from crawlerproj.rules.throttle import HostThrottle
from crawlerproj.urls import host_of, hostname_of

_RULES_LAST = 24 * 3600.0
_FAILURE_LASTS = 60.0
_CRAWL_DELAY = "its Crawl-delay, before each request; `robots` obeys it"


@dataclass(slots=True)
class Origin:
    public: bool = True
    rules: robots.Robots | None = None
    closed: Fate | None = None  # The fate of all its URLs, when it can't be entered.
    asked_at: float = -math.inf
    expires: float = math.inf

    def refusal(self, url: str) -> Fate | None:
        if self.closed or self.rules is None or self.rules.allows(url.partition("#")[0]):
            return self.closed
        return skipped(Reason.ROBOTS)


class Origins:
    """Loads and keeps each origin's rules. Each worker of a shared crawl reads them for itself."""

    def __init__(
        self,
        fetcher: Fetcher,
        resolver: GuardedResolver,
        coordinator: Coordinator,
        options: Options,
        outages: Outages,
    ) -> None:
        self._outages = outages
        self._fetcher, self._resolver = fetcher, resolver
        self._coordinator, self._options = coordinator, options
        self._known: dict[str, Origin] = {}

    def get(self, origin: str) -> Origin | None:
        """What is known of an origin: None until `load` has run, or if that is too long ago."""
        known = self._known.get(origin)
        return known if known and time.monotonic() < known.expires else None

    def forget_failures(self) -> None:
        self._known = {name: known for name, known in self._known.items() if not known.closed}

    async def know(self, origin: str) -> Origin:
        return self.get(origin) or await self.load(origin)

    async def load_when_up(self, origin: str) -> Origin:
        """Loads an origin's rules. If its host has given pages and is now down, waits for it."""
        known = await self.load(origin)
        while may_be_outage(known.closed) or (
            known.closed and robots.was_unavailable(known.closed)
        ):
            if not await self._outages.wait_for(host_of(origin + "/")):
                break
            known = await self.load(origin)
        return known

    async def load(self, origin: str) -> Origin:
        try:
            kind = await self._resolver.check(hostname_of(host_of(origin + "/")))
        except AddressRefused as error:
            self._known[origin] = Origin(closed=fate_of(error))
            return self._known[origin]
        known = Origin(public=kind is Kind.PUBLIC)
        if self._options.robots:
            answer = await self._robots(origin, known)
            known.asked_at = time.monotonic()
            if isinstance(answer, Fate):
                earlier = self._known.get(origin)
                known.rules = earlier.rules if earlier else None  # Old rules beat none.
                known.closed = None if known.rules else answer
                known.expires = known.asked_at + _FAILURE_LASTS
            else:
                known.rules, known.expires = answer, known.asked_at + _RULES_LAST
        self._known[origin] = known
        return known

    async def robots_of(self, origin: str) -> robots.Robots | Fate:
        """An origin's robots.txt, even if that is not obeyed."""
        known = await self.know(origin)
        if answer := known.closed or known.rules:
            return answer
        answer = await self._robots(origin, known)
        known.asked_at = time.monotonic()
        return answer

    def apply(self, origin: Origin, queue: HostQueue) -> None:
        """Gives a host's queue its throttle, with the origin's `Crawl-delay`."""
        options = self._options
        if queue.throttle is None:
            queue.throttle = HostThrottle(
                options.concurrency,
                public=origin.public,
                delay=options.delay,
                jitter=options.jitter,
            )
            queue.throttle.sent(origin.asked_at)
        if origin.rules and origin.rules.crawl_delay > queue.throttle.crawl_delay:
            queue.throttle.crawl_delay = origin.rules.crawl_delay
            announce_wait(queue.host, queue.throttle.crawl_delay, _CRAWL_DELAY)

    async def _robots(self, origin: str, known: Origin) -> robots.Robots | Fate:
        gap = HostThrottle(1, public=known.public, delay=self._options.delay).gap
        slot = partial(self._coordinator.slot_at, host_of(origin + "/"), gap)
        get = partial(self._fetcher.get, most_bytes=robots.MAX_BYTES, slot=slot)
        _, response, fate = await follow_redirects(
            f"{origin}/robots.txt", get, robots.MAX_REDIRECTS
        )
        if response is None:
            assert fate
            return fate._replace(detail=f"{fate.detail} on asking for robots.txt".lstrip())
        if robots.forbids_everything(response.status):
            return robots.unavailable(response.status)
        return robots.Robots(response.body)  # Empty unless the status is 2xx.
