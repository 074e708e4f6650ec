"""robots.txt, as RFC 9309 has it."""

from protego import Protego

from crawlerproj.records import Fate, Reason, skipped

AGENT = "crawlerproj"
MAX_BYTES = 512 * 1024  # The RFC asks for at least 500 KiB.
MAX_REDIRECTS = 5
_UNAVAILABLE = "robots.txt answered"


class Robots:
    """The rules of one origin. With no file, they allow everything."""

    def __init__(self, body: bytes = b"", agent: str = AGENT) -> None:
        if len(body) >= MAX_BYTES:  # Half a rule would forbid more than the whole one.
            body = body[:MAX_BYTES].rpartition(b"\n")[0]
        self._rules = Protego.parse(body.decode("utf-8-sig", "replace"))
        self._agent = agent
        self.crawl_delay = self._rules.crawl_delay(agent) or 0.0

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._agent)


def forbids_everything(status: int) -> bool:
    """A server that is failing or shedding load may have rules that it couldn't send."""
    return status >= 500 or status == 429


def unavailable(status: int) -> Fate:
    return skipped(Reason.ROBOTS, f"{_UNAVAILABLE} {status}")


def was_unavailable(fate: Fate) -> bool:
    return fate.reason is Reason.ROBOTS and fate.detail.startswith(_UNAVAILABLE)
