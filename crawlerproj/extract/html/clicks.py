"""Reads the address in an `onclick` that does nothing but go there."""

import re

from turbohtml import Element

_WINDOW = r"(?:(?:window|document|self|top|parent)\.){0,3}"
_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`(?:[^`\\$]|\\.)*+`)"""
_END = r"[ \t]*+[;\r\n][\s;]*+"
# These only keep the click from having any other effect.
_CONTAINS_CLICK = r"(?:window\.)?event\.(?:preventDefault|stopPropagation)\(\)"
_ONLY_NAVIGATES = re.compile(
    rf"""\s*+(?i:javascript\s*+:\s*+)?(?:{_CONTAINS_CLICK}{_END})*+{_WINDOW}
    (?: location(?:\.href)?\s*+=\s*+({_STRING})
      | location(?:\.assign|\.replace|(?:\.href)?\s*+=)\s*+\(\s*+({_STRING})\s*+\)
      | open\s*+\(\s*+({_STRING})\s*+,\s*+['"]_(?:self|top|parent)['"]\s*+\)
    )
    (?:{_END}(?:{_CONTAINS_CLICK}|return\s*+(?:false|true|![01])))*+[\s;]*+""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))")
_FORM_CONTROLS = ("button", "input")


def click_target(element: Element) -> str:
    """The URL, as written, that a click on an element opens by script. Empty if there is none."""
    match = _ONLY_NAVIGATES.fullmatch(element.attr("onclick") or "")
    if not match or (element.tag in _FORM_CONTROLS and "disabled" in element.attrs):
        return ""
    text = _ESCAPE.sub(_unescaped, (match[1] or match[2] or match[3])[1:-1])
    # JavaScript escapes a character past U+FFFF as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    if letter := escape[3]:
        return {"n": "\n", "r": "\r", "t": "\t"}.get(letter, letter)
    return chr(int(escape[1] or escape[2], 16))
