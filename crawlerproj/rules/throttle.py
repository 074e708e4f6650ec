"""How hard one host is asked: requests at once, and the time between them."""

import math
import random

PUBLIC_DELAY = 0.1
_PUBLIC_START = 2
_MAX_PENALTY = 5.0


class HostThrottle:
    """One host's request rate: up by one request while it copes, and halved when it asks for less.

    Times are seconds on any one monotonic clock.
    """

    def __init__(
        self, most: int, *, public: bool, delay: float | None = None, jitter: float = 0.0
    ) -> None:
        self.slots = min(most, _PUBLIC_START) if public else most
        self.crawl_delay = 0.0
        self._most, self._public, self._jitter = most, public, jitter
        self._delay = (PUBLIC_DELAY if public else 0.0) if delay is None else delay
        self._penalty = 0.0
        self._last_sent = self.paused_until = self._slowed_at = -math.inf
        self._extra = 0.0
        self._latency: float | None = None
        self._best_latency = math.inf
        self._streak = 0

    @property
    def gap(self) -> float:
        """The seconds to leave between the last request and the next."""
        return max(self._delay, self.crawl_delay, self._penalty) + self._extra

    @property
    def ready_at(self) -> float:
        return max(self._last_sent + self.gap, self.paused_until)

    def sent(self, now: float) -> None:
        self._last_sent = now
        self._extra = random.uniform(0, self._jitter) if self._jitter else 0.0

    def pause(self, until: float) -> None:
        self.paused_until = max(self.paused_until, until)

    def answered(self, latency: float) -> None:
        self._penalty = self._penalty * 0.95 if self._penalty > 0.005 else 0.0
        self._latency = latency if self._latency is None else 0.8 * self._latency + 0.2 * latency
        # The best drifts upwards, or one quick redirect would set the bar for the whole crawl.
        self._best_latency = min(self._best_latency * 1.01, self._latency)
        self._streak += 1
        if self._streak < self.slots:
            return
        self._streak = 0
        if not self._public or self._latency <= 1.5 * self._best_latency + 0.05:
            self.slots = min(self.slots + 1, self._most)
        elif self._latency > 3 * self._best_latency + 0.05 and self.slots > _PUBLIC_START:
            self.slots -= 1

    def overloaded(self, sent_at: float, now: float, *, rate_limited: bool) -> None:
        """Slows down after a 503, or a 429 (`rate_limited`), which also widens the gap."""
        if sent_at < self._slowed_at:  # It left before we slowed down, so it is no news.
            return
        self._slowed_at, self._streak = now, 0
        self.slots = max(1, self.slots // 2)
        if rate_limited:
            self._penalty = min(max(2 * self._penalty, 2 * self._delay, 0.1), _MAX_PENALTY)
