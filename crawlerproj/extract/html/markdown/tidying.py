"""Last corrections to the Markdown's prose. Fenced code passes through untouched."""

import re
from collections.abc import Callable

_FENCE = re.compile(r"\n[> ]*+(`{3,}+)[^`\n]*+(?=\n)")
# What an empty paragraph, heading, list item or line leaves behind.
_EMPTY_BLOCK = re.compile(
    r"\n(?: *+(?:&#160;[ \xa0]*+)++|#{1,6} *+|[-*] ++(?=\n\n|\n[-*] )| ++|[> ]*+\\)(?=\n)"
)
_BLANK_LINES = re.compile(r"\n\n\n+")
_REPEATED_RULE = re.compile(r"\n\n---(?=\n\n---\n)")
_EMPHASIS = (
    r"<{0}>(?:(?<=\s<{0}>)(?=\S)|(?<=[\[(]<{0}>)(?=[^\W_]))([^*<\n]++)(?<=\S)</{0}>(?=[\s.,;:?)\]])"
)
# After a line break, this would turn the line above into a table's header.
_TABLE_RULE = re.compile(r"(  \n[> ]*+)(?=[|:][|: ]*+-[-|: ]*+\n)")
# turbohtml plays safe with HTML and escapes in places where they make no difference.
_NEEDLESS = {
    "\\_": (re.compile(r"\\_(?<=[^\W_]\\_)(?=[^\W_])"), "_"),
    "&#160;": (re.compile(r"&#160;(?<=[\w.]&#160;)(?=[^\W_]|`)"), "\xa0"),
    "<em>": (re.compile(_EMPHASIS.format("em")), r"*\1*"),
    "<strong>": (re.compile(_EMPHASIS.format("strong")), r"**\1**"),
}


def tidy(markdown: str, literals: Callable[[], str]) -> str:
    """Makes the last corrections to a page's Markdown.

    `literals` gives the text of the code spans and formulas, which must not change.
    """
    needless = [mark for mark in _NEEDLESS if mark in markdown]
    if needless:
        literal = literals()
        needless = [mark for mark in needless if mark not in literal]
    markdown = f"\n{markdown}\n"
    parts: list[str] = []
    position = 0
    while opening := _FENCE.search(markdown, position):
        # A fence is longer than any run of backticks within it.
        closing = markdown.find(opening[1], opening.end())
        if closing < 0:
            break
        end = closing + len(opening[1])
        start = opening.start() + 1
        parts += _tidy_prose(markdown[position:start], needless), markdown[start:end]
        position = end
    parts.append(_tidy_prose(markdown[position:], needless))
    return "".join(parts).strip("\n")


def _tidy_prose(prose: str, needless: list[str]) -> str:
    for mark in needless:
        pattern, plain = _NEEDLESS[mark]
        prose = pattern.sub(plain, prose)
    prose = _BLANK_LINES.sub("\n\n", _EMPTY_BLOCK.sub("", prose))
    prose = _REPEATED_RULE.sub("", prose) if "---\n\n---" in prose else prose
    return _TABLE_RULE.sub(r"\1\\", prose) if "  \n" in prose else prose
