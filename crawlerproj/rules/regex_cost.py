"""Bounds how far a regex can backtrack, by its repeats and choices alone."""

import re

_MOST_STEPS = 4_000_000  # A few milliseconds.
_ATOM = re.compile(r"\\[^1-9]|\[\^?+\]?+(?:\\.|[^\]\\])*+\]", re.DOTALL)
# A repeated group, a backreference, or a comment, which could hide either.
_UNBOUNDED = re.compile(r"\)[*+{]|\\|\(\?P=|\(\?#|\(\?[a-zA-Z]*x")
_REPEAT = re.compile(r"[*+{]")
_CHOICE = re.compile(r"\||(?<![(*+])\?")


def longest_quick_text(source: str) -> int:
    """Returns the length up to which no text can make a search slow, or -1 if any might."""
    shape = _ATOM.sub("a", source)
    if _UNBOUNDED.search(shape):
        return -1
    steps = _MOST_STEPS >> len(_CHOICE.findall(shape))
    # The search may start, and each repeat may end, at any place in the text.
    return int(steps ** (1 / (len(_REPEAT.findall(shape)) + 1))) - 1
