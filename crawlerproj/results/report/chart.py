"""Pages over time, as inline SVG."""

import math
from collections.abc import Sequence

_WIDTH, _HEIGHT = 820, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 790, 10, 165
_TIME_UNITS = ((86400, "d"), (3600, "h"), (60, "min"))


def chart(points: Sequence[tuple[float, int]]) -> str:
    """Draws pages over time. `points` are seconds and pages, in order."""
    seconds = max(points[-1][0], 0.01)
    most = max(1, *(pages for _, pages in points))
    unit, unit_name = next((u for u in _TIME_UNITS if seconds >= 3 * u[0]), (1, "s"))

    def x(time: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * time / seconds:.1f}"

    def y(pages: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * pages / most:.1f}"

    marks = [
        f'<path class="cp-grid" d="M{_LEFT} {y(pages)}H{_RIGHT}"/>'
        f'<text x="{_LEFT - 8}" y="{y(pages)}" dy="4" text-anchor="end">{pages:,.0f}</text>'
        for pages in _ticks(most, least_step=1)
    ]
    marks += (
        f'<text x="{x(time * unit)}" y="{_HEIGHT - 6}" text-anchor="middle">'
        f"{time:g} {unit_name}</text>"
        for time in _ticks(seconds / unit)
    )
    line = " ".join(f"{x(time)},{y(pages)}" for time, pages in points)
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Pages over time">'
        f'{"".join(marks)}<polygon class="cp-area" points="{line} {_RIGHT},{_BOTTOM}"/>'
        f'<polyline class="cp-line" fill="none" points="{line}"/></svg>'
    )


def _ticks(most: float, least_step: float = 0) -> list[float]:
    """Up to six round numbers, from 0."""
    power = 10.0 ** math.floor(math.log10(most / 5))
    step = max(least_step, next(n * power for n in (1, 2, 5, 10, 20) if n * power * 5 >= most))
    return [number * step for number in range(int(most / step) + 1)]
