"""robots.txt, as RFC 9309 has it."""

import re

from protego import Protego

from crawlerproj.records import Fate, Reason, skipped

AGENT = "crawlerproj"
MAX_BYTES = 512 * 1024  # The RFC asks for at least 500 KiB.
MAX_REDIRECTS = 5
_UNAVAILABLE = "robots.txt answered"
# A byte order mark, or what an editor left of one.
_BOM = re.compile(rb"\A\xef(?:\xbb\xbf?)?")
_AGENT_LINE = re.compile(rb"\s*user[- ]?agent(?:\s*:|\s)\s*(\*(?![\w-])|\*?[\w-]*)", re.IGNORECASE)


class Robots:
    """The rules of one origin. With no file, they allow everything."""

    def __init__(self, body: bytes = b"", agent: str = AGENT) -> None:
        lines = _BOM.sub(b"", body[:MAX_BYTES]).splitlines()
        if len(body) >= MAX_BYTES:  # Half a rule would forbid more than the whole one.
            lines.pop()
        token = agent.lower().encode()
        text = b"\n".join(_with_plain_agent(line, token) for line in lines)
        self._rules = Protego.parse(text.decode("utf-8", "replace"))
        self._agent = agent
        self.crawl_delay = self._rules.crawl_delay(agent) or 0.0
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._agent)


def forbids_everything(status: int) -> bool:
    """Whether this status for robots.txt closes the whole origin.

    A server that is failing or shedding load may have rules that it couldn't send.
    """
    return status >= 500 or status == 429


def unavailable(status: int) -> Fate:
    return skipped(Reason.ROBOTS, f"{_UNAVAILABLE} {status}")


def was_unavailable(fate: Fate) -> bool:
    return fate.reason is Reason.ROBOTS and fate.detail.startswith(_UNAVAILABLE)


def _with_plain_agent(line: bytes, token: bytes) -> bytes:
    """Makes each group ours, everyone's or nobody's.

    Protego would take a group named `crawler` for ours, and miss one named `crawlerproj/1.0`.
    """
    match = _AGENT_LINE.match(line)
    if match is None:
        return line
    name = match[1].lower()
    if name != b"*":
        name = token if name.lstrip(b"*") == token else b""
    return b"User-agent: " + name
