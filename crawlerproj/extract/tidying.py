"""Last corrections to the Markdown's prose. Fenced code passes through untouched."""

import re

_FENCE = re.compile(r"\n[> ]*+(`{3,}+)[^`\n]*+(?=\n)")
# What an empty paragraph, heading or list item leaves behind.
_EMPTY_BLOCK = re.compile(
    r"\n(?: *+(?:&#160;[ \xa0]*+)++|#{1,6} *+|[-*] ++(?=\n\n|\n[-*] )| ++)(?=\n)"
)
_BLANK_LINES = re.compile(r"\n\n\n+")
# After a line break, this would turn the line above into a table's header.
_TABLE_RULE = re.compile(r"(  \n[> ]*+)(?=[|:][|: ]*+-[-|: ]*+\n)")


def tidy(markdown: str) -> str:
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
        parts += _tidy_prose(markdown[position:start]), markdown[start:end]
        position = end
    parts.append(_tidy_prose(markdown[position:]))
    return "".join(parts).strip("\n")


def _tidy_prose(prose: str) -> str:
    prose = _BLANK_LINES.sub("\n\n", _EMPTY_BLOCK.sub("", prose))
    return _TABLE_RULE.sub(r"\1\\", prose) if "  \n" in prose else prose
