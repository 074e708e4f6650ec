"""Rewrites a regex of Python's `re`, so that it means the same to the `regex` library.

That library reads `{e}` as a fuzzy match and `[[:alpha:]]` as a named class, and counts combining
marks as word characters.
"""

import re

_TOKEN = re.compile(
    r"\\N\{[^}]*\}|\\.|\(\?#[^)]*\)|\[\^?+\]?+(?:\\.|[^\]\\])*+\]|\{(?:[0-9]+|[0-9]*,[0-9]*)\}|\{",
    re.DOTALL,
)
_TOKEN_IN_SET = re.compile(r"\\.|\[", re.DOTALL)
_WORD_MEMBERS = r"_\p{L}\p{N}"
_OTHER_MEMBERS = (
    r"\u203f\u2040\u2054\ufe33\ufe34\ufe4d-\ufe4f\uff3f"  # The connectors, less `_`.
    r"\p{M}\p{S}\p{Z}\p{C}\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}"
)
_WORD = f"[{_WORD_MEMBERS}]"
_IN_SET = {"[": r"\[", r"\w": _WORD_MEMBERS, r"\W": _OTHER_MEMBERS}
_OUTSIDE_SET = {
    "{": r"\{",
    r"\w": _WORD,
    r"\W": f"[^{_WORD_MEMBERS}]",
    r"\b": f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))",
    r"\B": f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))",
}


def translated(source: str) -> str:
    """Returns the `regex` library's spelling of a regex that `re` accepts."""
    return _TOKEN.sub(_translated_token, source)


def _translated_token(token: re.Match[str]) -> str:
    text = token[0]
    if text.startswith("["):
        return "[" + _TOKEN_IN_SET.sub(lambda it: _IN_SET.get(it[0], it[0]), text[1:])
    return _OUTSIDE_SET.get(text, text)
