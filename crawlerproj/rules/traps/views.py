"""Judges a fetched page: is it a view, whose record would add nothing to those of other pages?

It is compared with its relatives, which are collected pages: the one that links to it, those with
its path or its title, and those that it links to.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from crawlerproj.records import Signals, ViewKind
from crawlerproj.rules.traps.addresses import Address, address_of, without_hashes
from crawlerproj.rules.traps.contents import Content, Line
from crawlerproj.rules.traps.phrases import has_digit, tokens_of
from crawlerproj.rules.traps.suspects import Suspicion
from crawlerproj.rules.traps.tool_words import (
    ARRANGEMENTS,
    OF_CHANGES,
    RECORD_KEEPING,
    kind_named,
    tree_words_in,
)

OWN_PROSE = 12  # So many phrases that no relative has make a page real.
_TOKENS_OF_A_NOTICE = 16
_WORDS_OF_A_COPY = 6  # New ones, such as "Cancel reply".
_SHARED_BY_REVISIONS = 20  # Phrases.
_MOST_CAPTIONS = 3


class View(NamedTuple):
    kind: ViewKind
    evidence: str


@dataclass
class Candidate:
    """A page that may be a view, with what the crawl knows around it."""

    content: Content
    suspicion: Suspicion | None
    signals: Signals
    noindex: bool  # It says so, on a site where that means something.
    relatives: Sequence[Content]  # The nearest first.
    items: Mapping[str, Content | None]  # The other pages in its content; None for one not read.

    @property
    def address(self) -> Address:
        return address_of(self.content.key)

    @cached_property
    def new_prose(self) -> set[int]:
        return _new_prose(self.content, self.relatives)

    @cached_property
    def new_lines(self) -> list[Line]:
        """The page's lines, other than prose, that say something which no relative does."""
        return [line for line in self.content.lines if self._is_new(line)]

    @cached_property
    def new_images(self) -> set[str]:
        """The page's images that no relative has, less thumbnails of the pages that it links to."""
        linked = (line.images for line in self.content.lines if line.leads_to_page)
        shown = self.content.images.difference(*linked)
        return shown.difference(*(other.images for other in self.relatives)) if shown else shown

    @property
    def lists_unread(self) -> bool:
        return None in self.items.values()

    def _is_new(self, line: Line) -> bool:
        if any(line.tokens in other.texts for other in self.relatives):
            return False
        is_prose = bool(line.prose)
        words = {token for run in line.runs for token in run if not (is_prose and len(run) > 7)}
        if line.links:
            # A row of a listing repeats its item. A line with no item is a control, or a pager.
            items = [item for link in line.links if (item := self.items.get(link))]
            return bool(items) and bool(words.difference(*(item.tokens for item in items)))
        if is_prose:
            return len(line.prose & self.new_prose) * 2 > len(line.prose)
        # Any few figures are somewhere on any page, so those must stand as they do here.
        return any(map(has_digit, words)) or all(words - it.tokens for it in self.relatives)


def view_of(page: Candidate) -> View | None:
    """Says which kind of view a page is, or returns None for a real page.

    A view needs a sign that it is one, and nothing of its own.
    """
    suspicion = page.suspicion
    if view := _tool_of_another_page(page) or _old_revision(page):
        return view
    if len(page.new_prose) >= OWN_PROSE:
        return None
    if suspicion and (suspicion.is_command or (_is_form(page, suspicion) and not page.new_images)):
        return View(
            suspicion.kind, f"its link has {suspicion.sign}, and it has no prose of its own"
        )
    if page.new_images:
        return None
    if page.noindex and suspicion and suspicion.names_tool:
        return View(suspicion.kind, "it says noindex, and has no prose of its own")
    if page.noindex and (suspicion or not page.address.is_later_page):
        said = sum(len(line.tokens) for line in page.new_lines if not line.links)
        if said < _TOKENS_OF_A_NOTICE:
            return View(ViewKind.UNINDEXED, "it says noindex, and has next to nothing of its own")
    return _repetition(page, suspicion) if suspicion else None


def _is_form(page: Candidate, suspicion: Suspicion) -> bool:
    """Whether it has a form, and a form's word that is not merely the name of its folder."""
    in_folder = suspicion.sign in page.address.segments[:-1]
    return page.signals.has_form and suspicion.kind is ViewKind.FORM and not in_folder


def is_copy_of(page: Content, canonical: Content) -> bool:
    """Whether a page that names a canonical one shows what that does, but for a few words."""
    if page.fingerprint == canonical.fingerprint:
        return True
    if page.main.values != canonical.main.values or page.images - canonical.images:
        return False
    is_elsewhere = address_of(page.key).bare != address_of(canonical.key).bare
    if is_elsewhere and has_own_title(page, [canonical]):
        return False
    new = [text for text in page.texts if text not in canonical.texts]
    words = {token for text in new for token in text} - canonical.tokens
    shared = len(page.phrases & canonical.phrases)
    few = len(_new_prose(page, [canonical])) < OWN_PROSE and 3 * len(page.phrases) < 4 * shared
    return few and len(words) <= _WORDS_OF_A_COPY and not any(map(has_digit, words))


def title_cannot_save(page: Content, suspicion: Suspicion, signals: Signals) -> bool:
    """Whether a suspect may be a view even if it has a title of its own."""
    address = address_of(page.key)
    has_more_signs = address.parameters or address.revisions or suspicion.is_per_page
    return suspicion.names_tool and bool(has_more_signs or signals.has_form)


def has_own_title(page: Content, relatives: Collection[Content]) -> bool:
    """Whether its title has a word that is no relative's, no tool's, and no echo of its query."""
    address = address_of(page.key)
    in_path = set(tokens_of(" ".join(address.segments)))
    words = set(page.title).difference(address.query_tokens, *(it.title for it in relatives))
    return any(word in in_path if has_digit(word) else kind_named(word) is None for word in words)


def _new_prose(page: Content, relatives: Sequence[Content]) -> set[int]:
    new = page.prose
    for other in relatives:
        if not new:
            break
        new = new - other.phrases
    return new


def _tool_of_another_page(page: Candidate) -> View | None:
    """Finds a history, diff or old revision, which is a view though it has text of its own."""
    suspicion, address = page.suspicion, page.address
    if suspicion is None or not (address.parameters or address.pager):
        return None
    is_listing = suspicion.kind in ARRANGEMENTS and page.lists_unread
    is_thread = suspicion.turns_page and len(page.new_prose & page.content.paragraphs) >= OWN_PROSE
    if page.noindex and not (is_listing or is_thread or _is_unmarked(page, suspicion)):
        kind = suspicion.kind if suspicion.names_tool else ViewKind.UNINDEXED
        return View(kind, f"it says noindex, and its link has {suspicion.sign}")
    shows_old_text = suspicion.kind is not ViewKind.FORM or "edit" in suspicion.sign
    if suspicion.is_command and suspicion.is_per_page and shows_old_text:
        return View(suspicion.kind, f"its address is that of another page, with {suspicion.sign}")
    return None


def _is_unmarked(page: Candidate, suspicion: Suspicion) -> bool:
    """Whether nothing but its query is against a page that has a title of its own."""
    return not suspicion.is_strong and has_own_title(page.content, page.relatives)


def _old_revision(page: Candidate) -> View | None:
    """Finds a page that differs in part from one with the same title and a plainer address."""
    suspicion, content = page.suspicion, page.content
    if suspicion is None or not (page.address.revisions or suspicion.kind in RECORD_KEEPING):
        return None
    for other in page.relatives:
        if other.title != content.title:
            continue
        if _is_file_of(page, address_of(other.key)):
            return View(ViewKind.REVISION, f"it is {other.url} at another revision")
        if _is_earlier_form(page.address, address_of(other.key), suspicion):
            shared = len(content.prose & other.phrases) + len(content.texts & other.texts)
            if shared >= max(_SHARED_BY_REVISIONS, len(page.new_prose) + len(page.new_lines)):
                kind = suspicion.kind if suspicion.names_tool else ViewKind.REVISION
                return View(kind, f"it has the title and most of the text of {other.url}")
    return None


def _is_file_of(page: Candidate, other: Address) -> bool:
    """Whether it shows the file or folder of a repository that another address does."""
    address = page.address
    if not (
        address.revisions
        and tree_words_in(address)
        and address.without_revision == other.without_revision
    ):
        return False
    is_folder = other.revisions < address.revisions and len(page.new_prose) < OWN_PROSE
    return is_folder or any(_file_names(address))


def _is_earlier_form(page: Address, other: Address, suspicion: Suspicion) -> bool:
    """Whether an address may be another's at some revision: of the same file, or a tool's."""
    same_file = set(_file_names(page)).intersection(_file_names(other))
    is_tool = suspicion.names_tool and not page.ends_in_hash
    return bool(same_file) or (is_tool and other.complexity < page.complexity)


def _file_names(address: Address) -> Iterator[str]:
    for name in (*address.segments[-1:], *address.parameters.values()):
        if "." in without_hashes(name) and not name.endswith((".git", ".cgi", ".php")):
            yield name


def _repetition(page: Candidate, suspicion: Suspicion) -> View | None:
    """Finds a page all of whose lines are its relatives', in another order or selection."""
    content, kind = page.content, suspicion.kind
    is_selected = all(content.main.values != other.main.values for other in page.relatives)
    if is_selected and not (suspicion.names_tool or _shows_other_rows(page)):
        return None  # A variant, in which the user's selectors find something of its own.
    for other in page.relatives:
        if content.texts == other.texts and content.title == other.title:
            kind = ViewKind.SORT if kind is ViewKind.FILTER and not suspicion.names_tool else kind
            return View(kind, f"it has the same lines as {other.url}")
    if page.lists_unread or not page.relatives or _has_lines_of_its_own(page, suspicion):
        return None
    return View(kind, f"its link has {suspicion.sign}, and it only repeats other pages")


def _has_lines_of_its_own(page: Candidate, suspicion: Suspicion) -> bool:
    """Whether its title or its short lines say something, beyond what its kind of view would."""
    kind, named = suspicion.kind, suspicion.names_tool
    is_at_revision = named and page.address.revisions and kind in OF_CHANGES
    is_rearranged = named and kind in (ViewKind.SORT, ViewKind.FILTER)
    if not (is_at_revision or is_rearranged) and has_own_title(page.content, page.relatives):
        return True
    if kind in ARRANGEMENTS:
        is_listing = named or _shows_other_rows(page)
        return not is_listing or bool(_without_captions(page, page.new_lines))
    if not (named and kind in RECORD_KEEPING):
        return bool(page.new_lines)
    # A history adds a date and an author to each link; a diff, a few headings to much known text.
    added = sum(len(line.tokens) for line in page.new_lines if not line.links)
    repeated = len(page.content.prose - page.new_prose)
    return not is_at_revision and added > 0 and 2 * added >= repeated


def _without_captions(page: Candidate, lines: list[Line]) -> list[Line]:
    """Drops the few lines by which a listing counts its rows, or repeats its query."""
    known = page.address.query_tokens.union(*(other.tokens for other in page.relatives[:3]))
    rest = [
        line
        for line in lines
        if line.links
        or not (known.issuperset(line.tokens) or (page.items and any(map(has_digit, line.tokens))))
    ]
    return rest if len(lines) - len(rest) <= _MOST_CAPTIONS else lines


def _shows_other_rows(page: Candidate) -> bool:
    """Whether it is a listing with other rows than the page at its path without a query.

    A variant of a product is not, and nor is an item that a listing has quoted.
    """
    listing = next((it for it in page.relatives if it.key == page.address.bare), None)
    if listing is None or not page.items:
        return False
    rows, listed = (
        [link for link in content.links() if address_of(link).bare != page.address.bare]
        for content in (page.content, listing)
    )
    description = _new_prose(page.content, [item for item in page.items.values() if item])
    is_mostly_rows = 2 * len(description) < len(page.content.phrases)
    return len(listed) > 2 and rows != listed and is_mostly_rows
