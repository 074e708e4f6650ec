"""Rewrites the structures that Markdown lacks as the nearest ones that it has."""

import re

from turbohtml import Element, Node, Text

_ADMONITION = (
    ":is(div, aside, details):is(.admonition, .admonitionblock, .theme-admonition, .markdown-alert,"
    ".starlight-aside, .callout, .notecard, .custom-block, "
    ".note, .tip, .warning, .caution, .important)"
)
_ADMONITION_TITLE = (
    ".admonition-title, .markdown-alert-title, .starlight-aside__title, .callout-title,"
    ".custom-block-title, [class*=admonitionHeading], div.title, summary"
)
_PLAIN_TEXT = "div:is([class*=commit-m], [class*=log], [style*=pre-wrap], [style*=pre-line])"
_PLAIN_TEXT_NAME = re.compile(r"commit-m|(?<![a-z])log(?![a-z])|pre-(?:wrap|line)")
_BLANK_LINE = re.compile(r"\n[ \t]*\n\s*")
_UNKNOWN_BLOCKS = ("center", "legend", "hgroup", "dialog", "search", "optgroup")
_CONTROLS = ("button", "option", "label", "textarea")
_FALLBACKS = ("iframe", "noembed", "noframes", "datalist")
_PLAYERS = ("video", "audio")
_LONGEST_APOLOGY = 80
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def quote_admonitions(root: Node) -> None:
    for box in root.select(_ADMONITION):
        # The same class names also mark whole articles, and parts of an admonition.
        if box.closest("blockquote") or box.select_one("h1, h2"):
            continue
        box.tag = "blockquote"
        if (title := box.select_one(_ADMONITION_TITLE)) and not title.select_one("b, strong"):
            title.wrap_children(Element("strong"))


def restore_plain_text(root: Node) -> None:
    """Gives paragraphs and ordinary spaces back to plain text, such as a commit's message."""
    for box in root.select(_PLAIN_TEXT):
        if not _PLAIN_TEXT_NAME.search(f"{box.attr('class')} {box.attr('style')}"):
            continue
        for node in box.children:
            if isinstance(node, Text) and node.data.strip():
                node.data, *rest = _BLANK_LINE.split(node.data.replace("\xa0", " "))
                for paragraph in reversed(rest):
                    node.insert_after(Element("p"), Text(paragraph))


def simplify_structures(content: Node) -> None:
    tags: tuple[str, ...] = (
        "dl",
        "ul",
        "ol",
        "sup",
        "sub",
        *_HEADINGS,
        *_UNKNOWN_BLOCKS,
        *_CONTROLS,
    )
    tags += (*_FALLBACKS, *_PLAYERS)
    for element in list(content.iter_elements(tags, include_self=True)):
        tag = element.tag
        if tag == "dl":
            _list_definitions(element)
        elif tag in ("ul", "ol"):
            _adopt_stray_list(element)
        elif tag in _HEADINGS:
            _close_heading(element)
        elif tag in ("sup", "sub"):
            _limit_raising(element)
        elif tag in _UNKNOWN_BLOCKS:
            element.tag = "div"
        elif tag in _CONTROLS:
            element.append(Text(" "))
        elif tag in _FALLBACKS or _is_apology(element):
            element.clear()


def _is_apology(player: Element) -> bool:
    """Whether a player's fallback only says that it can't play, with no description or link."""
    return len(player.text.strip()) <= _LONGEST_APOLOGY and not player.select_one("a[href]")


def _list_definitions(definitions: Element) -> None:
    """Makes each term a list item that holds its definitions, so that nesting shows."""
    parts = [child for child in definitions if isinstance(child, Element)]
    if all(part.tag == "div" for part in parts):
        for group in parts:
            group.unwrap()
    item = None
    for part in definitions.children:
        if isinstance(part, Element) and part.tag == "dt":
            if part.has_class("sig"):
                _mark_signature(part)
            part.tag = "li"
            item = part
        elif item and isinstance(part, Element):
            if part.tag == "dd":
                part.tag = "div"
            item.append(part)
        elif item and part.text.strip():
            item.append(part)
    if item:
        definitions.tag = "ul"


def _mark_signature(term: Element) -> None:
    """Makes code of an API's signature, which Sphinx sets in a dozen spans and italics."""
    term.remove("a:has(> .viewcode-link)")
    term.text = term.text.strip()
    term.wrap_children(Element("code"))


def _adopt_stray_list(inner: Element) -> None:
    """Moves a list that is directly inside a list into the item before it, where it is shown."""
    parent = inner.parent
    if isinstance(parent, Element) and parent.tag in ("ul", "ol"):
        before = inner.previous_sibling
        if isinstance(before, Text) and not before.data.strip():
            before = before.previous_sibling
        if isinstance(before, Element) and before.tag == "li":
            before.append(inner)


def _limit_raising(element: Element) -> None:
    """Limits how deeply superscripts and subscripts nest.

    Each level copies the Markdown within it, and a third level means a tag left open.
    """
    outer = element.parent and element.parent.closest("sup, sub")
    if outer and outer.parent and outer.parent.closest("sup, sub"):
        element.tag = "span"


def _close_heading(heading: Element) -> None:
    """Ends a heading that was never closed, which would put all that follows it on one line."""
    if next(heading.iter_elements(("pre", "table", "ul", "ol")), None) is None:
        return
    title = Element(heading.tag)
    heading.tag = "div"
    for child in heading.children:
        if isinstance(child, Element) and child.matches("p, pre, table, ul, ol, :has(pre, table)"):
            break
        title.append(child)
    if title.text.strip():
        heading.insert(0, title)
