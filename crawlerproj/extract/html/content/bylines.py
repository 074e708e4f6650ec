"""Finds who wrote a message, and when."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.content.dates import has_date, stated_date
from crawlerproj.extract.html.content.names import words_of

_NAME_WORDS = frozenset({"username", "nickname", "fn"})
_AUTHOR_WORDS = frozenset(
    "author creator poster commenter reviewer reporter sender user person byline".split()  # noqa: SIM905
)
_DATE_WORDS = frozenset(
    "date time datetime timestamp timeago relativetime age created published".split()  # noqa: SIM905
)
_PROFILE_URL = re.compile(r"(?:^|/)(?:(?:u|users?|members?|profiles?|people)[/?.]|memberlist)")
# What describes the author's account, or a later change to the message.
_OTHER_FACT = re.compile(r"\W*(?:joined|join date|registered|member since|(?:last )?edited)", re.I)
_OTHER_NAME = re.compile(r"avatar|signature(?<!post-signature)|joined|likes|reaction|quote", re.I)
_LABEL = re.compile(
    r"(?:(?:posted|written|reviewed) )?(?:by|from|author)\b:?|(?:says|wrote)\b:?", re.I
)
_DATE_EDGES = re.compile(r"^[\s»·•|,:\u2013\u2014-]*(?:(?:posted|on)\b:? *)*|[\s·•|,(\[]+$", re.I)
_CONTROL = re.compile(r"reply|quote|permalink|link|report|edit|share|like|top|#?\d+", re.I)
_LONGEST_NAME = 60  # Characters.
_MOST_NODES = 1500  # Of one message that are searched.


class Byline(NamedTuple):
    author: str
    date: str
    nodes: list[Node]  # Where the page says them.
    has_account: bool  # The author is a member of the site, as in a forum.


def byline_of(message: Element, body: Element | None) -> Byline:
    """The author and the date of a message, from outside its body. Either may be empty."""
    nodes = list(islice(_nodes_outside(message, body), _MOST_NODES))
    elements = [node for node in nodes if isinstance(node, Element)]
    date, dated = _date_in(elements, [node for node in nodes if isinstance(node, Text)])
    ranked = [(rank, element) for element in elements if (rank := _author_rank(element))]
    has_account = any(map(_is_account, (element for _, element in ranked)))
    for rank, element in sorted(ranked, key=lambda pair: -pair[0]):
        name = _name_in(element)
        if rank < 3 and _CONTROL.fullmatch(name):
            continue
        # Bold text or a link passes for a name only beside a date.
        if name and (rank > 1 or date) and name not in date:
            return Byline(name, date, [element, *dated], has_account)
    return Byline("", date, dated, False)


def _nodes_outside(message: Element, body: Element | None) -> Iterator[Node]:
    pending: list[Node] = list(reversed(message.children))
    while pending:
        node = pending.pop()
        if isinstance(node, Text):
            yield node
        elif isinstance(node, Element) and node != body and not _is_about_others(node):
            yield node
            pending += reversed(node.children)


def _is_about_others(element: Element) -> bool:
    if element.tag in ("blockquote", "pre", "code", "h1"):
        return True
    # A box named for the avatar often holds the name too.
    match = _OTHER_NAME.search(element.attr("class") or "")
    return bool(match) and not element.select_one("time, [class*=name i], [class*=author i]")


@lru_cache(maxsize=4096)
def _words_in(classes: str) -> frozenset[str]:
    return frozenset(words_of(classes))


def _class_words(element: Element) -> frozenset[str]:
    return _words_in((element.attr("class") or "")[:200])


def _is_account(element: Element) -> bool:
    linked = element.tag == "a" and _PROFILE_URL.search(element.attr("href") or "")
    return bool(linked) or "username" in _class_words(element)


def _author_rank(element: Element) -> int:
    """How surely an element names the author: 0 for not at all."""
    words = _class_words(element)
    if element.attr("itemprop") in ("author", "creator") or element.attr("rel") == "author":
        return 5
    if words & _NAME_WORDS or ("name" in words and words & {"user", "author", "profile"}):
        return 4
    if _is_account(element):
        return 3
    if not _AUTHOR_WORDS.isdisjoint(words) or element.has_class("name"):
        return 2
    if element.tag not in ("b", "strong", "cite", "a"):
        return 0
    # A link of several words, or in a heading, is more likely a subject.
    is_link = element.closest("a") or element.select_one("a")
    return int(not is_link or not (" " in element.text.strip() or element.closest("h2, h3, h4")))


def _name_in(element: Element) -> str:
    """The first words in an element that are no label, date or avatar's initial."""
    named = element.select_one("[itemprop=name], .username, .name, .fn") or element
    for text in islice(named.stripped_strings, 4):
        name = " ".join(text.split())
        if label := _LABEL.match(name):
            name = name[label.end() :].strip()
        if len(name) < 2:
            continue
        if len(name) <= _LONGEST_NAME and not name.endswith(":") and not has_date(name):
            return name
    return (named.attr("content") or "")[:_LONGEST_NAME]


def _date_in(elements: list[Element], texts: list[Text]) -> tuple[str, list[Node]]:
    """The date and its node: from a marked element if there is one, or else from the text."""
    exact = [e for e in elements if e.tag == "time" or "date" in (e.attr("itemprop") or "")]
    named = [e for e in elements if not _DATE_WORDS.isdisjoint(_class_words(e))]
    for element in (*(e for e in exact if e.tag != "meta"), *named, *exact):
        if element.attr("itemprop") == "dateModified" or _is_other_fact(element):
            continue
        if date := _date_of(element):
            return _DATE_EDGES.sub("", date), [element]
    for node in texts:
        text = " ".join(node.data.split())
        if has_date(text) and not _is_other_fact(node):
            return _DATE_EDGES.sub("", text), [node]
    return "", []


def _date_of(element: Element) -> str | None:
    """An element's date as it is shown, or else as an attribute states it."""
    parts = [" ".join(part.split()) for part in islice(element.stripped_strings, 6)]
    if element.tag == "time" and parts and has_date(parts[0]):
        return parts[0]  # A short form for narrow screens may follow.
    text = " ".join(parts)
    if has_date(text):
        return text
    is_unknown_form = element.tag == "time" and any(map(str.isdigit, text))
    return stated_date(element) or (text[:_LONGEST_NAME] if is_unknown_form else None)


def _is_other_fact(node: Node) -> bool:
    """Whether a date's label says that it is of an edit, or of the author's account."""
    for holder in (node, *islice(node.ancestors, 2)):
        if _OTHER_FACT.match(next(iter(holder.stripped_strings), "")):
            return holder is node or len(holder.text.strip()) <= _LONGEST_NAME
    return False
