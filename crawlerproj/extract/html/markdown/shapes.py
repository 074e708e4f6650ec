"""Tells a tick or a cross by its outline, for an SVG icon that has no name."""

import re
from functools import lru_cache
from itertools import pairwise

from turbohtml import Element

TICK, CROSS = "✓", "✗"

Stroke = list[complex]

# The lines of each sign, in a box of side 1 whose origin is at the top left.
_LINES = {
    TICK: ((0.55j, 0.35 + 1j), (0.35 + 1j, 1 + 0j)),
    CROSS: ((0j, 1 + 1j), (1j, 1 + 0j)),
}
_NEAR = 0.22  # Of the box. A bold sign's outline lies this far from its lines.
_LONGEST_PATH = 2000
_MOST_CORNERS = 80
_COMMAND = re.compile(r"([MLHVCSQTAZ])([^MLHVCSQTAZ]*)", re.IGNORECASE)
_NUMBER = r"[\s,]*+([-+]?(?:\d{1,9}+(?:\.\d*+)?|\.\d++)(?:e-\d++)?)"
_COUNTS = {"m": 2, "l": 2, "t": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4}
_ARGUMENTS = {name: re.compile(_NUMBER * count) for name, count in _COUNTS.items()}
_ARGUMENTS["a"] = re.compile(_NUMBER * 3 + r"[\s,]*+[01]" * 2 + _NUMBER * 2)


def sign_drawn_by(drawing: Element) -> str:
    """A tick or a cross if an <svg> draws one, alone or within a ring or a box, or else ""."""
    paths = []
    for shape in drawing.iter_elements(("path", "polyline", "polygon", "line")):
        ends = " ".join(shape.attr(name) or "0" for name in ("x1", "y1", "x2", "y2"))
        paths.append("M0 0" + (shape.attr("d") or f"M{shape.attr('points') or ends}"))
    path = "".join(paths)
    return _sign_of(path) if len(path) <= _LONGEST_PATH else ""


@lru_cache(maxsize=256)
def _sign_of(path: str) -> str:
    strokes = sorted(_strokes_of(path), key=_extent, reverse=True)
    if sum(map(len, strokes)) > _MOST_CORNERS:
        return ""
    for frames in range(min(3, len(strokes))):  # A ring has an outer edge and an inner one.
        for sign, lines in _LINES.items():
            if _follows(strokes[frames:], lines):
                return sign
    return ""


def _strokes_of(path: str) -> list[Stroke]:
    """The corners of each stroke of a path. A curve counts as a straight line to its end."""
    strokes: list[Stroke] = [[0j]]
    for command, text in _COMMAND.findall(path):
        name, position = command.lower(), 0
        if name == "z":
            strokes[-1].append(strokes[-1][0])
            continue
        while match := _ARGUMENTS[name].match(text, position):
            here, last = strokes[-1][-1], float(match.groups()[-1])
            origin = here if command.islower() else 0j
            if name == "h":
                point = complex(origin.real + last, here.imag)
            elif name == "v":
                point = complex(here.real, origin.imag + last)
            else:
                point = origin + complex(float(match.groups()[-2]), last)
            if name == "m" and not position:
                strokes.append([])
            strokes[-1].append(point)
            position = match.end()
    return [stroke for stroke in strokes if len(stroke) > 1]


def _box(points: Stroke) -> tuple[complex, complex]:
    """The top left corner and the size of the box around some points."""
    across, down = [point.real for point in points], [point.imag for point in points]
    corner = complex(min(across), min(down))
    return corner, complex(max(across), max(down)) - corner


def _extent(stroke: Stroke) -> float:
    return abs(_box(stroke)[1])


def _follows(strokes: list[Stroke], lines: tuple[tuple[complex, complex], ...]) -> bool:
    """Whether the strokes keep close to the lines, and reach all their ends and middles."""
    points = [
        start + (end - start) * step / 4
        for stroke in strokes
        for start, end in pairwise(stroke)
        for step in range(5)
    ]
    corner, size = _box(points)
    if not 0 < 0.75 * size.imag <= size.real <= 1.8 * size.imag:
        return False
    points = [complex((p - corner).real / size.real, (p - corner).imag / size.imag) for p in points]
    marks = [mark for start, end in lines for mark in (start, end, (start + end) / 2)]
    return all(any(_distance(p, *line) < _NEAR for line in lines) for p in points) and all(
        any(abs(point - mark) < _NEAR for point in points) for mark in marks
    )


def _distance(point: complex, start: complex, end: complex) -> float:
    along = min(max(((point - start) / (end - start)).real, 0), 1)
    return abs(point - start - along * (end - start))
