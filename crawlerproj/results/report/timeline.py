"""How many pages a run had at each time, kept in the ledger so that it survives a resume."""

from crawlerproj.store.view import RunView

TIMELINE = "timeline"  # The topic of the ledger's notes.
_LEAST_GAP = 0.05
_GAP_SHARE = 1 / 40


def until_next_sample(seconds: float) -> float:
    """Seconds until the next sample. Gaps grow: an hour takes about 340 samples, a month 600."""
    return max(_LEAST_GAP, seconds * _GAP_SHARE)


def sample(seconds: float, pages: int) -> dict[str, int]:
    return {f"{seconds:.2f}": pages}


def timeline(view: RunView, seconds: float, pages: int) -> list[tuple[float, int]]:
    """A run's samples, from its start to `seconds` and `pages`, which are its last."""
    samples = sorted((float(time), count) for time, count in view.notes(TIMELINE).items())
    return [(0.0, 0), *(point for point in samples if point[0] < seconds), (seconds, pages)]
