"""Rewrites a diff that is drawn with tables, blocks or coloured lines in unified form."""

import re
from itertools import zip_longest

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.content.names import words_of

_DIFF_WORDS = frozenset({"diff", "udiff", "ssdiff", "sbsdiff", "splitdiff", "patch", "patchset"})
_ADDED = frozenset({"add", "added", "addedline", "addition", "ins", "insert", "inserted"})
_REMOVED = frozenset({"del", "deleted", "deletedline", "deletion", "rem", "remove", "removed"})
_GUTTER = re.compile(r"num|line-?n[or]|ln[lr]?\b|gutter|marker|sep\b|escape")
_HUNK = re.compile(r"@@+ -\d")
_NUMBER = re.compile(r"[\d\s…]*")
_SIGNS = {"+": "+", "-": "-", "\u2212": "-"}
_LEAST_SIGNED = 0.5  # Of a block's lines. File headers make the rest.
_CHANGED_LINE = (
    "ins, del, [data-diff], :is([class*=line], [class*=diff])"
    ":is([class*=add], [class*=ins], [class*=del], [class*=rem])"
)
# Unicode's noncharacters, which hold a line's sign while its markup is reduced to text.
_MARKS = {"+": "\ufdd0", "-": "\ufdd1"}
_DASHED_LISTS = ("yaml", "yml", "md", "markdown")  # Here a line's own "-" is no sign.
_LINE_END = re.compile(r"(?<=[^\n])(?=\n|\Z)")


def mark_changed_lines(pre: Element, language: str | None) -> bool:
    """Marks the lines that only a style shows as added or removed, for `sign_lines`."""
    changed = [(line, sign) for line in pre.select(_CHANGED_LINE) if (sign := _change_of(line))]
    are_items = language in _DASHED_LISTS and {sign for _, sign in changed} == {"-"}
    if not are_items and all(line.text.lstrip().startswith(sign) for line, sign in changed):
        return False
    inner: set[Element] = set()
    for line, sign in changed:
        if line in inner:
            continue
        inner.update(line.iter_elements())
        texts = [node for node in line.descendants if isinstance(node, Text) and node.data.strip()]
        # A line's number is a text of its own, and must still read as a number.
        for text in [text for text in texts[:-1] if not text.data.strip().isdecimal()] + texts[-1:]:
            text.data = _LINE_END.sub(_MARKS[sign], text.data)
        if not texts:
            line.insert(0, Text(_MARKS[sign]))
    return True


def sign_lines(text: str) -> str:
    """Begins each line with "+", "-" or a space, by the marks of `mark_changed_lines`."""
    unmarked = dict.fromkeys(map(ord, _MARKS.values()))
    return "\n".join(
        next((sign for sign, mark in _MARKS.items() if mark in line), " ")
        + line.translate(unmarked)
        for line in text.split("\n")
    )


def _change_of(line: Element) -> str:
    names = f"{line.attr('class', '')} {line.attr('data-diff', '')}"
    words = {line.tag, *words_of(names), *names.split()}
    if line.tag in ("ins", "del"):  # It may mark only a few words of a line.
        before, after = line.previous_sibling, line.next_sibling
        starts = before is None or before.text.endswith("\n")
        ends = after is None or after.text.startswith("\n") or line.text.endswith("\n")
        if not (starts and ends and line.matches(":is(pre, code, .line) > *")):
            return ""
    elif words.isdisjoint(("line", "diff")) and "data-diff" not in line.attrs:
        return ""
    return "+" if words & {*_ADDED, "+"} else "-" if words & {*_REMOVED, "-"} else ""


def mark_diff(box: Element) -> None:
    """Rewrites the diffs in an element, if its class says that it shows some."""
    if _DIFF_WORDS.isdisjoint(words_of(box.attr("class") or "")) or box.closest("pre"):
        return
    for table in list(box.iter_elements("table", include_self=True)):
        if not table.select_one("table") and (lines := _table_lines(table)):
            _replace(table, lines)
    hunks = [e for e in box.select("div:not(:has(div, pre))") if _HUNK.match(e.text.lstrip())]
    for block in dict.fromkeys(hunk.parent for hunk in hunks):
        if isinstance(block, Element) and (lines := _block_lines(block)):
            _replace(block, lines)


def _replace(element: Element, lines: list[str]) -> None:
    pre = Element("pre", {"class": "language-diff"}, [Text("\n".join(lines))])
    element.clear()
    element.append(pre)
    if element.tag == "table":
        element.tag = "div"


def _lines_in(node: Node) -> list[str]:
    """An element's lines. Only in a <pre> does a newline of the source break one."""
    if isinstance(node, Element) and node.select_one("pre"):
        return "".join(pre.text for pre in node.iter_elements("pre")).removesuffix("\n").split("\n")
    lines = [""]
    for part in node.descendants:
        if isinstance(part, Text):
            lines[-1] += re.sub(r"\r?\n\s*", "", part.data)
        elif isinstance(part, Element) and part.tag == "br":
            lines.append("")
    return lines[:-1] if len(lines) > 1 and not lines[-1] else lines


def _block_lines(block: Element) -> list[str]:
    """The lines of a diff that has an element for each, with its sign in the text."""
    if any(isinstance(child, Text) and child.data.strip() for child in block):
        return []
    if block.select_one("p, table, pre"):
        return []
    lines = [line for child in block if isinstance(child, Element) for line in _lines_in(child)]
    signed = sum(line[:1] in "+- \xa0@\\" for line in lines)
    return lines if signed >= _LEAST_SIGNED * len(lines) else []


def _table_lines(table: Element) -> list[str]:
    """The lines of a diff that has columns for line numbers, and for one side or both."""
    lines: list[tuple[str, str]] = []
    has_gutter = False
    for row in table.select("tr:not(thead > tr)"):
        cells = [cell for cell in row if isinstance(cell, Element)]
        gutters = [cell for cell in cells if _is_gutter(cell)]
        sides = [cell for cell in cells if cell not in gutters]
        if len(sides) > 2:
            return []
        has_gutter = has_gutter or bool(gutters)
        if len(sides) == 2:
            lines += _compare(*sides, numbered=bool(gutters))
        elif sides:
            lines += _one_side(sides[0], gutters)
    changed = [(sign, text) for sign, text in lines if sign in ("+", "-")]
    if not has_gutter or not changed:
        return []
    if all(text.startswith(sign) for sign, text in changed):
        return [text for _, text in lines]
    return [text if _HUNK.match(text) else sign + text for sign, text in lines]


def _is_gutter(cell: Element) -> bool:
    named = cell.tag == "th" or _GUTTER.search(cell.attr("class") or "")
    return bool(named) and bool(_NUMBER.fullmatch(re.sub(r"[-+\u2212|<>]", "", cell.text)))


def _compare(left: Element, right: Element, *, numbered: bool) -> list[tuple[str, str]]:
    """The lines of a row that shows the old text beside the new."""
    if not numbered:  # It names the two versions, or their lines.
        return [("", " → ".join(" ".join(cell.text.split()) for cell in (left, right)))]
    lines = []
    for old, new in zip_longest(_lines_in(left), _lines_in(right), fillvalue=""):
        if old == new:
            lines.append((" ", old))
        else:
            lines += [(sign, text) for sign, text in (("-", old), ("+", new)) if text.strip()]
    return lines


def _one_side(cell: Element, gutters: list[Element]) -> list[tuple[str, str]]:
    texts = _lines_in(cell)
    if not gutters:
        return [("", text) for text in texts]
    for gutter in gutters:
        signs = [_SIGNS.get(line.strip(), " ") for line in _lines_in(gutter)]
        if set(signs) != {" "}:
            return list(zip(signs + [" "] * len(texts), texts, strict=False))
    return [(_sign_of(cell), text) for text in texts]


def _sign_of(cell: Element) -> str:
    """Whether a cell's line was added or removed, by its class, its row's or its markup."""
    words = set(words_of(cell.attr("class") or ""))
    for holder in (cell.parent, cell.closest("tbody")):
        words.update(words_of(holder.attr("class") or "") if isinstance(holder, Element) else ())
    if words & _ADDED:
        return "+"
    if words & _REMOVED:
        return "-"
    if "mod" in words:  # A changed line has a cell for the left version or for the right.
        return "-" if "l" in words else "+"
    return "+" if cell.select_one("ins") else "-" if cell.select_one("del") else " "
