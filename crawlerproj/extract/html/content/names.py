"""What a class or an id says about its element."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import takewhile

SPOKEN_ONLY = ".sr-only, .visually-hidden, .screen-reader-text"


class Hint(IntEnum):
    """How strongly a name says that its element is no content.

    A stronger one overrules a weaker.
    """

    NONE = 0
    COMMENTS = 1  # Chrome under an article, but the content of a forum.
    DETAIL = 2  # Chrome if it is small.
    CHROME = 3  # Unless it holds most of the page's prose.
    OVERLAY = 4  # Chrome however long it is: a consent form can outweigh the page.


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OVERLAY = _words("consent gdpr onetrust cookiebot cybot modal")
_CHROME = _words("""
    nav navbar navigation navheader navfooter docnav subnav topnav sidenav menu submenu mainmenu
    megamenu breadcrumb breadcrumbs pagination pager footer colophon masthead topbar toolbar
    sidebar sphinxsidebar rail drawer offcanvas flyout popup popover dialog lightbox
    cookie cookies newsletter subscribe signup optin login
    share sharing sharedaddy social related relatedposts recommended recommendations upsell upsells
    trending popular recent recently advert advertisement ad ads sponsored promo outbrain taboola
    filter filters facet facets minicart respond editsection noprint printfooter
""")
_DETAIL = _words("""
    meta byline author bio avatar tags copyright disclaimer disclosure cta btn button buttons
    actions search skip sr visually screenreader tooltip rating ratings feedback helpful signature
    wishlist cart sort tagline logo credit announcement dropdown date timestamp vote reactions
""")
_COMMENTS = _words("comment comments commentlist disqus reviews")
# A name such as `has-sidebar` or `tag-cookies` describes the content; it doesn't name a part.
_DESCRIBING = _words(
    "has with no without is tag category format language highlight not hide enable"
)
_MENU = re.compile(r"menu|pagination", re.IGNORECASE)
_BYLINE = re.compile(r"author|byline|date|timestamp|meta", re.IGNORECASE)
_COOKIE_NOTICE = re.compile(r"cookies?[-_]*(banner|bar|notice|law|popup|message)", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LONGEST = 400  # Bounds the cache's memory.


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def naming_words(name: str) -> list[str]:
    """The words of a class or an id that name its element, and don't describe its content."""
    return list(takewhile(lambda word: word not in _DESCRIBING, words_of(name)))


def is_only_menu(names: str) -> bool:
    """Whether the names say nothing worse than "menu", which a restaurant's is too."""
    return hint_of(_MENU.sub("", names)) < Hint.CHROME <= hint_of(names)


def is_only_byline(names: str) -> bool:
    """Whether the names say nothing worse than "author" or "date", which a discussion keeps."""
    return hint_of(_BYLINE.sub("", names)) < Hint.DETAIL <= hint_of(names)


def hint_of(names: str) -> Hint:
    return _hint_of(names[:_LONGEST])


@lru_cache(maxsize=16384)
def _hint_of(names: str) -> Hint:
    return max(map(_hint_of_name, names.split()), default=Hint.NONE)


@lru_cache(maxsize=16384)
def _hint_of_name(name: str) -> Hint:
    if any(mark in name for mark in ":[(."):  # A utility class, or the id of an API's member.
        return Hint.NONE
    words = naming_words(name)
    if not _OVERLAY.isdisjoint(words) or _COOKIE_NOTICE.search(name):
        return Hint.OVERLAY
    if not _CHROME.isdisjoint(words):
        return Hint.CHROME
    if not _DETAIL.isdisjoint(words):
        return Hint.DETAIL
    return Hint.NONE if _COMMENTS.isdisjoint(words) else Hint.COMMENTS
