"""Finds the posts, comments and reviews of a page, and rewrites each as a byline and a text."""

import re
from collections import Counter
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.content import chrome
from crawlerproj.extract.html.content.blocks import HEADINGS, has_text, lineage, measured, size_of
from crawlerproj.extract.html.content.bylines import Byline, byline_of
from crawlerproj.extract.html.content.names import Hint, hint_of, naming_words


class Role(Enum):
    POST = auto()  # Stands on its own, as in a forum.
    COMMENT = auto()  # Responds to an article, a product or a ticket.


_ROLES = {
    **dict.fromkeys(("post", "message", "msg", "email", "mail", "answer", "question"), Role.POST),
    **dict.fromkeys(("comment", "comm", "review", "reply", "change", "journal"), Role.COMMENT),
}
_NOUNS = "|".join(_ROLES)
_BODY_NAME = re.compile(rf"({_NOUNS}) ?(?:body|content|text|message|msg|copy)(?: wrap)?$")
_BOX_NAME = re.compile(
    rf"(?:^| |block|forum)({_NOUNS}) ?(?:item|container|wrapper|node|entry|row|card|box)?$"
)
_TEASER_NAME = re.compile(rf"\b(?:last|latest|next|prev|previous|featured) ?(?:{_NOUNS})")
_CANDIDATES = ", ".join(f"[class*={noun} i]" for noun in _ROLES if noun not in ("email", "comment"))
_CANDIDATES += ", [itemprop]"
_BODY_PROPERTIES = {"text": Role.POST, "commentText": Role.COMMENT, "reviewBody": Role.COMMENT}
_BOX_PROPERTIES = {"comment": Role.COMMENT, "review": Role.COMMENT}
_BOXES = frozenset({"div", "li", "article", "section", "td", "tr", "table", "blockquote", "dd"})
_BODIES = _BOXES | {"p", "pre", "span"}
COMMENT_SECTION = (
    ":is(div, section, aside, ol, ul)"
    ":is(#comments, .comments, .commentlist, .comment-list, #reviews, .reviews, .review-list)"
)
_CONTROLS = (
    "form:has(input, button), #respond, button:not([aria-expanded]), .signature, .avatar, "
    "[class*=reply-link], a[href*=replytocom]"
)
_UNSHOWN = "[hidden]:not([role=tabpanel]), [itemscope].hidden, [class*=field]:has(> * > label)"
_ACTION = re.compile(r"\W*(?:reply|quote|permalink|report|flag|edit|like|share)\W*", re.I)
_REPLY_PREFIX = re.compile(r"^(?:(?:re|aw|fwd?): *)+")
_LONGEST_FRAME = 600  # Characters beside a body: a byline, a profile and a signature.
_MOST_LEVELS = 10  # From a body up to the element that holds the whole message.


class Message(NamedTuple):
    element: Element
    body: Element | None  # If the page marks the text apart from its byline.
    role: Role
    byline: Byline

    @property
    def is_signed(self) -> bool:
        return bool(self.byline.author or self.byline.date)

    @property
    def says_something(self) -> bool:
        """Whether it has more than a byline and links, which is all that a listing's row has."""
        if self.body:
            return True
        byline = set(self.byline.nodes).union(*(node.descendants for node in self.byline.nodes))
        texts = (node for node in self.element.descendants if isinstance(node, Text))
        return any(
            len(text.data.split()) > 1 and text.parent and not text.parent.closest("a")
            for text in texts
            if text not in byline
        )

    def title(self) -> Element | None:
        """The message's own heading, unless that is its byline."""
        taken = lineage(self.byline.nodes)
        for heading in islice(self.element.iter_elements(tuple(HEADINGS)), 4):
            in_body = self.body is not None and self.body in lineage([heading])
            if has_text(heading) and heading not in taken and not in_body:
                return None if heading.closest("aside, dl, [class*=user i]:not(body)") else heading
        return None


def find_messages(root: Element, headline: Element | None) -> list[Message]:
    """Whatever is named like a message, in the page's order. Replies may lie within a message."""
    candidates = root.select(_CANDIDATES)
    bodies: dict[Element, Role] = {}
    boxes: dict[Element, Role] = {}
    for element in candidates:
        body_role, box_role = _roles_of((element.attr("class") or "")[:400])
        if prop := element.attr("itemprop"):
            body_role = body_role or _BODY_PROPERTIES.get(prop)
            box_role = box_role or _BOX_PROPERTIES.get(prop)
        if body_role and element.tag in _BODIES:
            bodies[element] = body_role
        elif box_role and element.tag in _BOXES:
            boxes[element] = box_role
    if not bodies and not boxes:
        return []
    top = lineage([headline or root])
    beside = _frame_around([*bodies, *boxes], top, size_of(root))
    texts = _innermost([e for e in bodies if e not in beside and e not in top and _has_content(e)])
    found = _messages_around(texts, bodies | boxes, top, marked=True)
    taken = lineage(found)
    rest = [e for e in boxes if e not in beside and e not in taken and e not in top]
    rest = [e for e in rest if found.keys().isdisjoint(e.ancestors) and _has_content(e)]
    cores = _without_wrappers(rest)
    found |= _messages_around(cores, boxes, top | taken, marked=False)
    order = {element: number for number, element in enumerate(candidates)}
    return [message for _, message in sorted(found.values(), key=lambda pair: order[pair[0]])]


def rewrite(messages: list[Message], subject: str) -> list[Element]:
    """Takes the messages out of the page, and returns each without its controls and profile."""
    for message in messages:
        message.element.extract()
    return [_rewritten(message, subject_of(subject)) for message in messages]


def take_comment_section(body: Element, headline: Element | None) -> Element | None:
    """Takes out a section of comments whole, for when its messages can't be told apart."""
    sections = body.select(COMMENT_SECTION)
    top = lineage([headline or body])
    section = next((e for e in sections if e not in top and e.select_one("p, li")), None)
    if section is None or not any(has_text(e) for e in section.select(":is(p, li):not(form *)")):
        return None
    return _cleaned(section.extract(), [])


def subject_of(title: str) -> str:
    """A title in lower case, without "Re:" or a permalink's sign."""
    return _REPLY_PREFIX.sub("", " ".join(title.lower().split())).strip("¶# ")


@lru_cache(maxsize=16384)
def _roles_of(classes: str) -> tuple[Role | None, Role | None]:
    """The role that the classes give an element as a message's text, and as a whole message."""
    names = [
        " ".join(naming_words(name)) for name in classes.split() if hint_of(name) < Hint.DETAIL
    ]
    names = [name for name in names if not _TEASER_NAME.search(name)]
    body = next(filter(None, map(_BODY_NAME.search, names)), None)
    box = next(filter(None, map(_BOX_NAME.search, names)), None)
    return _ROLES[body[1]] if body else None, _ROLES[box[1]] if box else None


def _frame_around(elements: list[Element], top: set[Node], page_size: int) -> set[Element]:
    """Those of the elements that lie in a sidebar, a menu, a dialog or code."""

    @cache
    def is_frame(node: Node) -> bool:
        if node in top or not isinstance(node, Element):
            return False
        if node.tag in ("code", "a", "button", "label") or node.matches(_UNSHOWN):
            return True
        hint = hint_of(f"{node.attr('class') or ''} {node.attr('id') or ''}")
        landmark = node.tag in ("nav", "footer", "dialog", "aside") and hint is not Hint.COMMENTS
        return (landmark or hint >= Hint.CHROME) and 2 * size_of(node) < page_size

    return {e for e in elements if any(map(is_frame, (e, *islice(e.ancestors, 2 * _MOST_LEVELS))))}


def _has_content(element: Element) -> bool:
    if not has_text(element):
        return element.select_one("img") is not None
    return not _ACTION.fullmatch(element.text)


def _innermost(bodies: list[Element]) -> list[Element]:
    """Keeps the inner of nested bodies, unless the outer has a text of its own or quotes them."""
    known = set(bodies)
    outers = set()
    quoted = set()
    for body in bodies:
        if outer := next((node for node in body.ancestors if node in known), None):
            quote = body.parent and body.parent.closest("blockquote")
            if quote and outer in quote.ancestors:
                quoted.add(body)
            else:
                outers.add(outer)
    whole = {
        body
        for body in bodies
        if body not in quoted and (body not in outers or _has_own_text(body, known))
    }
    return [body for body in bodies if body in whole and whole.isdisjoint(body.ancestors)]


def _has_own_text(outer: Element, bodies: set[Element]) -> bool:
    """Whether sentences stand directly in a body, beside the bodies within it."""
    return any(
        size_of(child) > 40 and (isinstance(child, Text) or not child.attr("class"))
        for child in outer
        if isinstance(child, Text) or (isinstance(child, Element) and child.tag == "p")
        if child not in bodies and not (isinstance(child, Element) and child.select_one("small"))
    )


def _without_wrappers(boxes: list[Element]) -> list[Element]:
    """The innermost boxes, and those that hold replies after a text of their own."""
    known = set(boxes)
    inner: dict[Node, list[Element]] = {}
    for box in boxes:
        if outer := next((node for node in box.ancestors if node in known), None):
            inner.setdefault(outer, []).append(box)
    return [box for box in boxes if box not in inner or _is_parent(box, inner[box])]


def _is_parent(box: Element, inner: list[Element]) -> bool:
    """Whether a box is a message with replies: it is marked up like them, and unlike its parts."""
    names = set((box.attr("class") or "").split())
    alike = all(e.tag == box.tag and names & set((e.attr("class") or "").split()) for e in inner)
    return alike and size_of(box) > sum(map(size_of, inner))


def _messages_around(
    cores: list[Element], roles: dict[Element, Role], limits: set[Node], *, marked: bool
) -> dict[Element, tuple[Element, Message]]:
    """Maps each message's element to its core and the message. `marked` cores are bodies."""
    counts = Counter(node for core in cores for node in core.ancestors)
    first: dict[Node, Element] = {}
    for core in reversed(cores):
        first.update(dict.fromkeys(islice(core.ancestors, _MOST_LEVELS), core))
    known = set(cores)
    found = {}
    for core in cores:
        named = widest = core
        for holder in islice(core.ancestors, _MOST_LEVELS):
            if holder in limits or holder in known or not isinstance(holder, Element):
                break
            if counts[holder] > 1 or holder.tag in ("ul", "ol"):
                # A message may hold its replies directly, after its own byline and body.
                if marked and widest == core and holder in roles and first[holder] == core:
                    named = widest = holder
                break
            if holder in roles:
                named = widest = holder
            elif size_of(holder) - size_of(core) <= _LONGEST_FRAME:
                widest = holder
        if not marked and len(cores) == 1:
            widest = named  # A lone "comment" amid an author and a date is a field of a record.
        element, body, byline = _signed_part(named, widest, _text_in(core) if marked else None)
        role = roles[core] if marked and core.attr("itemprop") != "text" else roles.get(element)
        found[element] = core, Message(element, body, role or roles[core], byline)
    return found


def _signed_part(
    named: Element, widest: Element, body: Element | None
) -> tuple[Element, Element | None, Byline]:
    """A message's element, body and byline. The byline may lie outside what is named a message."""
    byline = byline_of(named, body)
    if not (byline.author and byline.date) and widest != named and (body or not byline.nodes):
        wider = byline_of(widest, body)
        if len(wider.nodes) > len(byline.nodes):
            return widest, body, wider
    if body and not byline.nodes and (within := byline_of(body, None)).date and within.author:
        return named, None, within
    return named, body, byline


def _text_in(body: Element) -> Element:
    """Finds the text in a body, since some forums put the subject and the byline there too."""
    inner = body.select_one("div.content")
    return inner if inner and body.select_one(".author ~ div.content") == inner else body


def _rewritten(message: Message, subject: str) -> Element:
    title = message.title()
    if title and subject_of(title.text) == subject:
        title.extract()
        title = None
    if message.body is None:
        kept = [*message.byline.nodes, *([title] if title else [])]
        return _cleaned(message.element, kept)
    parts = [title] if title else []
    author, date = message.byline.author, message.byline.date
    if author or date:
        line = Element("p")
        if author:
            line.append(Element("strong", children=[Text(author)]))
        line.append(Text(f" · {date}" if author and date else date))
        parts.append(line)
    parts.append(_cleaned(message.body.extract(), []))
    if message.element != message.body:
        attached = message.element.select_one("[class*=attach i]:has(a[href], img)")
        parts += [_cleaned(attached, [])] if attached else []
    return Element("div", children=parts)


def _cleaned(text: Element, kept: list[Node]) -> Element:
    """A message's text without what a reader would click to answer or share it."""
    spared = lineage(kept).union(*(node.descendants for node in kept))
    actions = [link for link in text.iter_elements("a") if _is_action(link)]
    for control in (*text.select(_CONTROLS), *actions):
        if control not in spared:
            control.extract()
    if text.tag not in ("p", "pre"):
        text.tag = "div"
        with measured(text) as block:
            chrome.remove_chrome(block, spared, None, discussion=True)
    return text


def _is_action(link: Element) -> bool:
    """Whether a link is a control such as "Reply", and not a word of a sentence."""
    if not _ACTION.fullmatch(link.text):
        return False
    sides = (link.previous_sibling, link.next_sibling)
    words = [side for side in sides if isinstance(side, Text) and side.data.strip()]
    if words and words[0] == sides[0] and (bare := words[0].data.rstrip()).endswith(("|", "·")):
        words[0].data = bare[:-1]
        return True
    return not any(character.isalpha() for side in words for character in side.data)
