"""Reduces a formula, however it is typeset, to one element that holds its TeX."""

import re
from itertools import islice

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.markdown.mathml import tex_of

FORMULA = "x-formula"

# What a typesetter draws around the source, or beside it.
_TYPESET = ".katex-display, .katex, mjx-container, .mwe-math-element, .MathJax, .MathJax_CHTML"
_DRAWN_BY_MATHJAX_2 = ":is(span, div)[class^=MathJax], span.mjx-chtml"
_MARKED = ":is(span, div):is(.math, .arithmatex), img:is(.math, .latex)"
_TYPESETTER = "script:is([src*=mathjax i], [src*=katex i], [type*=mathjax i])"
_LITERAL = "pre, code, script, style, textarea, title, " + FORMULA
# No formula runs past the start of another, which keeps the search linear.
_DELIMITED = re.compile(
    r"\\\(((?:[^\\]|\\[^()])++)\\\)|\\\[((?:[^\\]|\\[^\[\]])++)\\\]|\$\$([^$]++)\$\$"
)
_MOST_DELIMITED = 50_000  # Each becomes an element, and the limit on those is checked earlier.
_COMMENT = re.compile(r"(?<!\\)%[^\n]*\n")
# TeX ignores a space at these places, where Markdown would see a tag, a link or an entity.
_LOOKS_LIKE_MARKUP = re.compile(r"<(?=[^\s=])|\](?=[(\[])|&(?=#?\w+;)")


def reduce_formulas(root: Node) -> None:
    found = list(root.iter_elements((FORMULA, "math", "script")))
    for namesake in [element for element in found if element.tag == FORMULA]:
        namesake.tag = "span"
    scripts = [element for element in found if element.tag == "script"]
    typeset_later = any(script.matches(_TYPESETTER) for script in scripts)
    sources = [script for script in scripts if (script.attr("type") or "").startswith("math/tex")]
    if sources:
        root.remove(_DRAWN_BY_MATHJAX_2)
    for script in sources:
        _replace(script, script.text, display="display" in (script.attr("type") or ""))
    if any(element.tag == "math" for element in found):
        for math in root.select("math:not(math *)"):
            _reduce_mathml(math)
    for element in root.select(_MARKED):
        _reduce_marked(element)
    if typeset_later:
        _reduce_delimited(root)


def write_formula(formula: Element, _: str) -> str:
    tex = _LOOKS_LIKE_MARKUP.sub(r"\g<0> ", " ".join(formula.text.split())).replace("`", "'")
    mark = "$$" if "display" in formula.attrs else "$"
    return mark + tex + mark


def _formula(tex: str, *, display: bool) -> Element:
    source = Text(" ".join((_COMMENT.sub(" ", tex + "\n")).split()))
    if not source.data:
        return Element("span")
    if display:
        return Element("div", children=[Element(FORMULA, {"display": ""}, [source])])
    return Element(FORMULA, children=[source])


def _replace(element: Element, tex: str, *, display: bool) -> None:
    if element.parent is not None:
        element.replace_with(_formula(tex, display=display))


def _reduce_mathml(math: Element) -> None:
    source = math.select_one("annotation[encoding*=tex i]:not([encoding^=text i])")
    tex = (source.text if source else math.attr("alttext")) or tex_of(math)
    whole = math.closest(_TYPESET) or math
    _replace(whole, tex, display=math.attr("display") == "block")


def _reduce_marked(element: Element) -> None:
    """Reduces the TeX that Sphinx, Pandoc and MkDocs leave in an element or an image's alt text."""
    if element.select_one(FORMULA) or element.closest("pre, code"):
        return
    display = element.tag == "div" or element.has_class("display")
    if image := next(element.iter_elements("img", include_self=True), None):
        if tex := image.attr("alt"):
            _replace(image, tex, display=display)
        return
    for node in element.children:
        text = node.data.strip() if isinstance(node, Text) else ""
        if text.startswith((r"\(", r"\[", "$$")) and text.endswith((r"\)", r"\]", "$$")):
            node.replace_with(_formula(text[2:-2], display=text[1] != "("))
        elif text.startswith(r"\begin{"):
            node.replace_with(_formula(text, display=True))


def _reduce_delimited(root: Node) -> None:
    """Finds the formulas that MathJax or KaTeX would find in running text."""
    if not _DELIMITED.search(root.text):
        return
    left = _MOST_DELIMITED
    for node in [node for node in root.descendants if isinstance(node, Text)]:
        text, parent = node.data, node.parent
        if parent is None or not _DELIMITED.search(text) or parent.closest(_LITERAL):
            continue
        end = 0
        for match in islice(_DELIMITED.finditer(text), left):
            formula = _formula(match[1] or match[2] or match[3], display=not match[1])
            node.insert_before(Text(text[end : match.start()]), formula)
            end = match.end()
            left -= 1
        node.data = text[end:]
