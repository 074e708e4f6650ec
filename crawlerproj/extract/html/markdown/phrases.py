"""Parts words that only their layout keeps apart: ruby readings, and the lines of a heading."""

import re

from turbohtml import Element, Node, Text

_BLOCK_CLASS = re.compile(r"(?<![^\s:])(?:d-)?(?:block|flex)(?!\S)")
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex)")
_READING = "rt:not(rt *), rtc:not(rt *, :has(rt))"
_LATIN = re.compile(r"[a-zA-Z]")


def set_readings_apart(root: Node) -> None:
    """Puts ruby readings in brackets after the whole word that they explain."""
    readings: list[str] = []
    for ruby in list(root.iter_elements("ruby")):
        if ruby.parent is None or ruby.parent.closest("ruby"):
            continue
        readings += (reading.text.strip() for reading in ruby.select(_READING))
        ruby.remove("rt, rp, rtc")
        after = ruby.next_sibling
        if isinstance(after, Element) and after.tag == "ruby":
            continue
        if text := "".join(readings):
            ruby.append(Text(f"({' '.join(readings) if _LATIN.search(text) else text})"))
        readings = []


def separate_heading_lines(root: Node) -> None:
    """Puts a space between the parts of a heading that a style sets on lines of their own."""
    for heading in list(root.iter_elements(("h1", "h2", "h3"))):
        for part in list(heading.iter_elements(("span", "small"))):
            before = part.previous_sibling
            if _is_block(part):
                part.insert_before(Text(" "))
                part.insert_after(Text(" "))
            elif before is not None and _starts_phrase(part, before):
                part.insert_before(Text(" "))


def _is_block(part: Element) -> bool:
    named = _BLOCK_CLASS.search(part.attr("class") or "")
    return bool(named or _BLOCK_STYLE.search(part.attr("style") or "")) and len(part.text) > 1


def _starts_phrase(part: Element, before: Node) -> bool:
    """Whether a part begins new words, unlike an initial or half of a name in two colours."""
    left, right = before.text, part.text
    if len(left) < 2 or not (left[-1].isalnum() or left[-1] in ".,:!?") or part.closest("code"):
        return False
    is_styled = isinstance(before, Element) and bool(part.attr("class"))
    is_set_apart = bool(part.attr("class")) or " " in left.strip() or not left[-1].isalpha()
    is_phrase = (is_set_apart and " " in right.strip()) or (is_styled and " " in left.strip())
    return (part.tag == "small" and right[:1].isalpha()) or (right[:1].isupper() and is_phrase)
