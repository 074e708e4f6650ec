"""Writes MathML as TeX, for formulas that come without their source."""

from turbohtml import Element, Text

_FORMS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{0}_{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
_LISTS = {  # What opens, separates and closes any number of parts.
    "msqrt": (r"\sqrt{", " ", "}"),
    "mtext": (r"\text{", " ", "}"),
    "mfenced": ("(", ", ", ")"),
    "mtable": (r"\begin{matrix} ", r" \\ ", r" \end{matrix}"),
    "mtr": ("", " & ", ""),
}
_SILENT = ("annotation", "annotation-xml", "mphantom")
_SYMBOLS = str.maketrans(
    {mark: "\\" + mark for mark in "{}#%&_$"} | dict.fromkeys("\u2061\u2062\u2063\u2064", "")
)


def tex_of(formula: Element) -> str:
    written: dict[Element, str] = {}
    # Children come before their parents, so no depth of nesting needs recursion.
    for element in reversed(list(formula.iter_elements(include_self=True))):
        parts = [
            written.pop(child) if isinstance(child, Element) else _write_text(child)
            for child in element
            if isinstance(child, Element) or (isinstance(child, Text) and child.data.strip())
        ]
        written[element] = _write(element.tag, parts)
    return written[formula]


def _write_text(text: Text) -> str:
    return text.data.strip().translate(_SYMBOLS)


def _write(tag: str, parts: list[str]) -> str:
    if tag in _SILENT:
        return ""
    if tag in _FORMS and len(parts) == (3 if "{2}" in _FORMS[tag] else 2):
        return _FORMS[tag].format(*parts)
    start, separator, end = _LISTS.get(tag, ("", " ", ""))
    return start + separator.join(parts).strip() + end
