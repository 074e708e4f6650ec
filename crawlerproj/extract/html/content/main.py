"""Chooses the part of a page that is its content."""

from turbohtml import Document, Element, Node, Text

from crawlerproj.extract.html.content import chrome, dates, essentials, messages, narrowing, teasers
from crawlerproj.extract.html.content.blocks import (
    Block,
    has_text,
    lineage,
    measured,
    remove_unless_all,
    size_of,
)
from crawlerproj.extract.html.content.discussions import (
    Discussion,
    Layout,
    discussion_of,
    take_heading,
)
from crawlerproj.extract.html.content.kinds import Kind, kind_of
from crawlerproj.extract.html.content.names import SPOKEN_ONLY
from crawlerproj.extract.html.markdown import references, structures

_UNSEEN = "script, style, template, svg"
_CONTROLS = ("select", "textarea", "iframe", "object")
_PAGERS = ".navheader, .navfooter, .docnav"  # DocBook's links to the pages before and after.
_MANUAL_LANDMARKS = (
    # The first part only turns most elements away sooner.
    ":is(nav, footer, header, form, button, [role], [class*=nav], [class*=tabs])"
    ":is(nav, footer, body > header, [role=navigation], [role=search], [role=banner], "
    f"[role=contentinfo], {_PAGERS}, .table-tabs, form[hidden], "
    "button:not([role=tab], [aria-expanded], [aria-controls]))"
)
_LEAST_MAIN = 0.25  # Of the page's text. A smaller <main> may be misplaced, or be empty.
_LONGEST_MASTHEAD = 200  # Characters.
_MOST_RIVALS = 20  # Each costs a pass over its text, and they may be nested.


def page_content(document: Document, *, full: bool, comments: bool) -> Node:
    """The whole page, or its main content. Changes the document."""
    return full_content(document) if full else main_content(document, comments=comments)


def main_content(document: Document, *, comments: bool = False) -> Node:
    """The page without its frame, and with its comments if asked. Changes the document."""
    kind = kind_of(document)
    body = document.find("body")
    if body is None:
        return full_content(document)
    if kind is Kind.MANUAL and (manual := _manual_content(body)):
        return manual
    _remove_unread(body)
    dates.remove_clock(body)
    dates.replace_ages(body)
    references.separate_links(body)
    structures.restore_plain_text(body)
    headline = essentials.headline_of(document, body)
    title = document.find("title")
    discussion = discussion_of(body, headline, title.text if title else "", kind)
    if discussion is None:
        section = messages.take_comment_section(body, headline) if comments else None
        content = _article(body, headline, kind)
        return _followed_by(content, [section], None) if section else content
    if not discussion.messages:
        return _article(body, headline, Kind.DISCUSSION)
    if discussion.layout is not Layout.COMMENTS:
        return _thread(body, essentials.subject_heading(document, body, headline), discussion)
    heading = take_heading(discussion.messages[0].element, headline)
    written = messages.rewrite(discussion.messages, "")
    content = _article(body, headline, kind)
    return _followed_by(content, written, heading) if comments else content


def _article(body: Element, headline: Element | None, kind: Kind) -> Element:
    """The content of a page that is no thread, with its headline, lead and price."""
    lead = headline and essentials.lead_of(headline)
    price = essentials.price_of(headline) if headline and kind is Kind.PRODUCT else None
    content = _choose(body, headline, kind)
    if headline:
        _restore(content, headline, lead, price)
    return content


def _thread(body: Element, headline: Element | None, discussion: Discussion) -> Element:
    """A thread's or a ticket's headline, its opening text if it has one, and its messages."""
    layout, found = discussion
    if headline and not {message.body for message in found}.isdisjoint(headline.ancestors):
        headline = None  # It is a heading that somebody wrote in a message.
    place = Text("")
    found[0].element.insert_before(place)
    written = messages.rewrite(found, headline.text if headline else "")
    if layout is Layout.MIXED:
        opening = _article(body, headline, Kind.DISCUSSION)
    elif layout is Layout.TICKET:
        opening = _opening(body, headline, place)
    else:
        opening = Element("div", children=[headline] if headline else [])
    return _followed_by(opening, written, None)


def _opening(body: Element, headline: Element | None, end: Node) -> Element:
    """What lies from the headline to the first message, with its author and date."""
    narrowing.cut_after(end, body)
    if headline and headline.parent and body in headline.ancestors:
        # A date or a ticket's number may stand above the headline, in the same box.
        narrowing.cut_before(headline.parent, body)
    elif headline:
        body.insert(0, headline)
    kept = lineage([headline] if headline else [])
    chrome.remove_landmarks(body, list(body.iter_elements(("nav", "footer", "dialog"))), kept)
    with measured(body) as page:
        chrome.remove_chrome(page, kept, headline, discussion=True)
    return body


def _followed_by(content: Element, written: list[Element], heading: Element | None) -> Element:
    """The content and then the messages, with a rule between one and the next."""
    content.tag = "div"
    whole = Element("div", children=[content])
    for number, message in enumerate(written):
        if heading and not number:
            whole.append(heading)
        elif number or size_of(content) > sum(map(size_of, content.select("h1, h2, h3")[:1])):
            whole.append(Element("hr"))
        whole.append(message)
    return whole


def full_content(root: Node) -> Node:
    """All that a visitor could read. Changes the tree."""
    return (root.select_one("body") or root).remove(_UNSEEN)


def _manual_content(body: Element) -> Element | None:
    """Finds the content that a documentation generator has marked, which needs no guessing."""
    root = body.select_one("main, [role=main]")
    if root is None and (section := body.select_one("div.section[id], section[id]")):
        root = section.parent if isinstance(section.parent, Element) else None
    if root is None and body.select_one(_PAGERS):
        root = body
    if root == body:
        _remove_masthead(body)
    if root is None or not has_text(root.remove(_UNSEEN)):
        return None
    if landmarks := root.select(_MANUAL_LANDMARKS):
        chrome.remove_landmarks(root, landmarks, lineage(root.iter_elements("h1")))
    return root


def _remove_masthead(body: Element) -> None:
    """Removes the banners and logos that stand above a manual's upper pager."""
    first = body.select_one(f"{_PAGERS}, h1, h2, h3, pre")
    if first is not None and first.matches(_PAGERS):
        above = sum(map(size_of, first.previous_siblings))
        if first.parent == body and above <= _LONGEST_MASTHEAD and above < size_of(body) / 2:
            narrowing.cut_before(first, body)


def _remove_unread(body: Element) -> None:
    # An HTML parser takes the end of an XHTML doctype that declares entities for text.
    if isinstance(first := next(iter(body), None), Text) and first.data.strip() == "]>":
        first.extract()
    for element in list(body.iter_elements(("script", "style", "template"))):
        element.extract()
    remove_unless_all(body, list(body.iter_elements(("svg", *_CONTROLS))))
    # Where scripts build the page, <noscript> may hold all that there is to read.
    fallbacks = list(body.iter_elements("noscript"))
    size = sum(size_of(element) for element in fallbacks if not element.closest("noscript *"))
    if not size or 2 * size < size_of(body):
        remove_unless_all(body, fallbacks)


def _restore(
    content: Element, headline: Element, lead: Element | None, price: Element | None
) -> None:
    """Puts back whichever of these the content lacks."""
    around = lineage([content])
    parts = filter(None, (headline, lead, price))
    lost = [part for part in parts if part not in around and content not in lineage([part])]
    if headline not in lost:
        if price in lost and price and headline not in around:
            headline.insert_after(Element("div", children=[price]))
    elif not any(map(has_text, content.iter_elements("h1"))):
        for part in reversed(lost):
            content.insert(0, Element("div", children=[part]))


def _is_second_main(other: Element, main: Element) -> bool:
    """Whether an element is a further <main>. Templates that are put together bring one each."""
    beside = other != main and other.parent == main.parent
    return beside and "hidden" not in other.attrs and has_text(other)


def _choose(body: Element, headline: Element | None, kind: Kind) -> Element:
    mains = body.select("main, [role=main]")[:_MOST_RIVALS]
    main = max(filter(has_text, mains), key=size_of, default=None)
    kept = lineage(anchor for anchor in (headline, main) if anchor)
    root = main if main and size_of(main) >= _LEAST_MAIN * size_of(body) else body
    if any(_is_second_main(other, root) for other in mains):
        root = body
    chrome.remove_landmarks(root, list(root.iter_elements(("nav", "footer", "dialog"))), kept)
    spoken = root.select(SPOKEN_ONLY)
    remove_unless_all(root, [e for e in spoken if e not in kept and not e.closest("pre, code")])

    with measured(root) as page:
        return _narrow(page, kept, headline, kind)


def _narrow(page: Block, kept: set[Node], headline: Element | None, kind: Kind) -> Element:
    chrome.remove_chrome(page, kept, headline, discussion=kind is Kind.DISCUSSION)
    code = lineage(page.element.iter_elements("pre"))
    kept |= code
    teasers.remove_teaser_sections(page, kept)
    if kind is Kind.PRODUCT:
        teasers.remove_other_products(page, kept)
    core = narrowing.core_of(page, code)
    teasers.remove_cards(core, kept, product=kind is Kind.PRODUCT)
    teasers.remove_copies(core, kept)
    if core.tag not in ("body", "main", "article", "section"):
        core.element.tag = "div"  # A cell or a list item means nothing without its parent.
    return core.element
