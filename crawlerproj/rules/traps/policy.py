"""The thresholds of trap control. None turns a check off."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class TrapPolicy:
    # Structural signs: the most that is not suspicious.
    candidates: int | None = 4096  # URLs under one prefix.
    fan_out: int | None = 256  # URLs in one folder.
    path_depth: int | None = 32
    repeated_segments: int | None = 4  # Times that one segment stands in a path.
    opaque_segments: int | None = 8
    signs: Literal["suspect", "refuse"] = "suspect"

    patience: int | None = 100  # Pages with nothing new that a branch may give before it waits.
    probe_after: int | None = 200  # New pages that only new pages led to.
    runaway: int | None = 2000  # Pages of numbers that only their own kind led to.
    growth: int | None = 1000  # URLs that a template breeds before it waits for the rest.


NO_CHECKS = TrapPolicy(None, None, None, None, None, "suspect", None, None, None, None)
