"""Decides whether a page's messages are its content, or comments under its content."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.content.blocks import HEADINGS, has_text, lineage, size_of
from crawlerproj.extract.html.content.kinds import Kind
from crawlerproj.extract.html.content.messages import (
    COMMENT_SECTION,
    Message,
    Role,
    find_messages,
    subject_of,
)
from crawlerproj.extract.html.content.names import Hint, hint_of, naming_words

_PAGE_SUFFIX = r"(?: (?:page|view|show|details?|container|content|body|header|title))?$"
_THREAD_NAME = re.compile(rf"\b(?:forums?|(?:view|show)?(?:thread|topic)|question){_PAGE_SUFFIX}")
_TICKET_NAME = re.compile(rf"\b(?:tickets?|tkt|issues?|bugs?|tracker){_PAGE_SUFFIX}")
_TICKET_TITLE = re.compile(
    r"^#\d+ |^\[[A-Z]+-\d+\]|\b(?i:bug|ticket|issue|defect|feature|task) #?\d+(?:$|:| [^\w,])"
)
_MAIL_TITLE = re.compile(r"(?:\[[\w.-]+\] )?Re: ")
_MAIL_BODY = "[class*=msgBody i], [class*=mail-body], [class*=message-body]"
_COMMENTS_TITLE = re.compile(r"\b(?:comments?|reviews?|responses?|replies|thoughts)\b", re.I)
_ARTICLE_BODY = ".entry-content, .article-body, .article-content, [itemprop=articleBody]"
_NO_TEXT = frozenset({"a", "nav", "footer", "aside", "button", "label", "dialog", *HEADINGS})
_SHORTEST_SENTENCE = 30  # Characters, as are the next two.
_LEAST_SUBJECT = 100  # With less before them, comments have nothing to be under.
_LEAST_OPENING = 300  # Less before a thread's first post is a notice, and no message.
_LEAST_SHARE = 0.7  # Of the page's sentences. If a thread holds less, the rest is content too.
_LEAST_DECLARED_SHARE = 0.3  # The same, on a page that says it is a discussion.


class Layout(Enum):
    THREAD = auto()  # Messages and nothing else.
    TICKET = auto()  # An opening text, such as a report or a question, and then messages.
    MIXED = auto()  # Messages that are content, amid other content.
    COMMENTS = auto()  # Comments or reviews under an article or a product.


class Discussion(NamedTuple):
    layout: Layout
    messages: list[Message]


class _Prose(NamedTuple):
    """How many characters of sentences the parts of a page have.

    The parts are: from the headline to the messages, in them, and after the first.
    """

    opening: int
    within: int
    after: int
    has_code_after: bool


def discussion_of(
    body: Element, headline: Element | None, title: str, kind: Kind
) -> Discussion | None:
    """The page's messages and what they are to it. A discussion may have none that are found."""
    found = find_messages(body, headline)
    is_article = kind in (Kind.ARTICLE, Kind.PRODUCT) or (
        kind is not Kind.DISCUSSION and _has_article_body(body, found)
    )
    inner = headline or (found[0].element.parent if found else None) or body
    names = [] if is_article else list(_names_around(inner))
    titles = [] if is_article else [title.strip(), headline.text.strip() if headline else ""]
    is_ticket = any(map(_TICKET_NAME.search, names)) or any(map(_TICKET_TITLE.search, titles))
    declared = (
        is_ticket
        or kind is Kind.DISCUSSION
        or any(map(_THREAD_NAME.search, names))
        or any(map(_MAIL_TITLE.match, titles))
        or (not is_article and len(found) == 1 and _is_mail(found[0]))
    )
    messages = _credible(found)
    posts = [message for message in messages if message.role is Role.POST]
    if posts and not is_article and not _is_listing(posts) and (declared or _is_thread(posts)):
        # An opening post that shares its box with the headline is read as an opening text.
        if len(messages) > 1 and not messages[0].is_signed:
            del messages[0]
        prose = _prose_around(body, headline, messages)
        opens = is_ticket or prose.opening >= _LEAST_OPENING or _responds(messages[0], found)
        return Discussion(_layout_of(prose, opens=opens, declared=declared), messages)
    if comments := [message for message in messages if message.role is Role.COMMENT]:
        prose = _prose_around(body, headline, comments)
        has_subject = is_article or prose.opening >= _LEAST_SUBJECT or prose.after > prose.within
        if declared:
            return Discussion(_layout_of(prose, opens=True, declared=True), comments)
        if not (has_subject or _is_in_article(headline, comments)):
            return Discussion(Layout.MIXED, comments)
        if comments := [c for c in comments if _is_response(c, len(comments), headline)]:
            return Discussion(Layout.COMMENTS, comments)
    return Discussion(Layout.MIXED, []) if declared else None


def take_heading(first: Element, headline: Element | None) -> Element | None:
    """Takes out the heading over the first comment, such as "3 comments"."""
    node: Node | None = first
    while node is not None and not (before := _text_before(node)):
        node = node.parent
    if node is None or not isinstance(before, Element) or before in lineage([headline or first]):
        return None
    heading = next(before.iter_elements(tuple(HEADINGS), include_self=True), None)
    if heading and size_of(heading) == size_of(before) and _COMMENTS_TITLE.search(heading.text):
        return heading.extract()
    return None


def _text_before(node: Node) -> Node | None:
    return next(filter(has_text, node.previous_siblings), None)


def _layout_of(prose: _Prose, *, opens: bool, declared: bool) -> Layout:
    least = _LEAST_DECLARED_SHARE if declared else _LEAST_SHARE
    held = prose.opening + prose.within
    if held < least * (held + prose.after) or prose.has_code_after:
        return Layout.MIXED
    return Layout.TICKET if opens else Layout.THREAD


def _names_around(node: Node) -> Iterator[str]:
    """The classes and ids of a node and its ancestors, each as words with spaces between."""
    for holder in (node, *node.ancestors):
        if isinstance(holder, Element):
            for name in f"{holder.attr('class') or ''} {holder.attr('id') or ''}".split():
                if hint_of(name) is not Hint.COMMENTS:
                    yield " ".join(naming_words(name))


def _has_article_body(body: Element, messages: list[Message]) -> bool:
    """Whether a text is marked as an article, and is no part of a comment or of a member's post."""
    text = body.select_one(_ARTICLE_BODY)
    if text is None:
        return False
    around = lineage([text])
    posts = (m for m in messages if m.role is Role.POST and m.byline.has_account)
    return not any(m.element in around or text in m.element.ancestors for m in posts)


def _is_in_article(headline: Element | None, comments: list[Message]) -> bool:
    article = headline.closest("article") if headline else None
    return article is not None and article not in comments[0].element.ancestors


def _credible(messages: list[Message]) -> list[Message]:
    """Drops what only shares a name with messages, such as an error or an answer in a FAQ."""
    signed = (message for message in messages if message.is_signed)
    shapes = {_shape(m) for m in signed if m.role is Role.COMMENT or m.says_something}
    return [m for m in messages if _shape(m) in shapes or _is_surely_comment(m)]


def _shape(message: Message) -> str:
    element = message.body or message.element
    return f"{element.tag} {(element.attr('class') or '').split()[:1]}"


def _is_surely_comment(message: Message) -> bool:
    if message.role is not Role.COMMENT or message.element.closest("form:has(> * > label)"):
        return False
    return message.body is not None or message.element.closest(COMMENT_SECTION) is not None


def _is_mail(message: Message) -> bool:
    return message.body is not None and message.body.matches(_MAIL_BODY)


def _responds(first: Message, found: list[Message]) -> bool:
    """Whether the first of a thread's messages responds to a text before it."""
    skipped = first != found[0] and found[0].body is not None
    return skipped or first.role is Role.COMMENT or first.element.matches("[class*=answer i]")


def _is_thread(posts: list[Message]) -> bool:
    """Whether posts are a conversation, on a page that doesn't say so."""
    if any(post.body and post.byline.has_account and post.byline.date for post in posts):
        return True
    return sum(bool(post.byline.author and post.byline.date) for post in posts) >= 2


def _is_listing(posts: list[Message]) -> bool:
    """Whether posts each have a title of their own, as the entries on a blog's front page do."""
    headings = (post.title() or post.element.select_one("h2:has(a), h3:has(a)") for post in posts)
    titles = {
        subject_of(heading.text)
        for post, heading in zip(posts, headings, strict=True)
        if heading and heading not in lineage(post.byline.nodes)
    }
    return len(titles) > max(len(posts) / 2, 1)


def _is_response(comment: Message, count: int, headline: Element | None) -> bool:
    """Whether a comment responds to the page, unlike a critic's review, which is its article."""
    if any(
        hint_of(f"{node.attr('class') or ''} {node.attr('id') or ''}") is Hint.COMMENTS
        for node in lineage([comment.element]) - lineage([headline] if headline else [])
        if isinstance(node, Element)
    ):
        return True
    listed = count > 1 or comment.element.closest("li") is not None
    return comment.is_signed and (listed or size_of(comment.element) < 1000)


def _prose_around(body: Element, headline: Element | None, messages: list[Message]) -> _Prose:
    elements = {message.element: message.body or message.element for message in messages}
    holders = lineage([*elements, *([headline] if headline else [])])
    opening = after = 0
    started = has_code_after = False
    pending: list[Node] = [body]
    while pending:
        node = pending.pop()
        if node in elements:
            started = True
        elif node == headline and not started:
            opening = 0
        elif isinstance(node, Text):
            size = len(node.data.strip())
            if size > _SHORTEST_SENTENCE:
                after, opening = (after + size, opening) if started else (after, opening + size)
        elif isinstance(node, Element) and (node in holders or not _is_frame(node)):
            has_code_after = has_code_after or (started and node.tag == "pre")
            pending += reversed(node.children)
    return _Prose(opening, sum(map(size_of, elements.values())), after, has_code_after)


def _is_frame(element: Element) -> bool:
    return element.tag in _NO_TEXT or hint_of(element.attr("class") or "") >= Hint.CHROME
