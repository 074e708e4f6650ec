"""Recognises a script shell: a page with nothing to read until a browser has filled it.

Without a browser a shell fails, so it takes both: no content, and a sign that a script brings some.
"""

import re
from dataclasses import dataclass, field
from itertools import islice

from turbohtml import Document, Element, Node, Text

from crawlerproj.extract.html.content.names import Hint, hint_of
from crawlerproj.extract.html.detect.stubs import is_stub
from crawlerproj.extract.html.visibility import is_concealed

_PROSE = 60  # Characters. A shell has no passage as long, other than a notice.
_LONGEST_NOTICE = 300
_MOST_HEADING_TEXT = 120
_MOST_STRAY_TEXT = 40  # Beside an app's mount: a name, a version, a button.
_MOST_FALLBACK_TEXT = 500
_MOST_FALLBACK_LINKS = 4
_MOST_FRAME_PROSE = 1000
_MANY_LINKS = 5
_MOST_NODES = 1500
_SCRIPT_START = 50_000  # Characters.

_FRAME_TAGS = frozenset({"header", "nav", "footer", "aside", "dialog"})
_FRAME_ROLES = frozenset({"banner", "navigation", "contentinfo", "complementary", "dialog"})
_FRAME_NAMES = re.compile(r"(?:^|\s)(?:(?:site|page|app|main)[-_]?)?header(?:\s|$)", re.IGNORECASE)
_PASSAGES = ("p", "pre", "dd", "blockquote")
_BESIDE_CONTENT = (
    "header, nav, footer, aside, dialog, noscript, [hidden], [role=dialog], .modal, .footer,"
    " #footer, div[class*=cookie], div[id*=cookie], div[class*=consent], div[id*=consent]"
)
_UNREAD = frozenset({"script", "style", "template", "link", "meta", "title", "br"})
_HEADINGS = frozenset({"h1", "h2", "h3"})
_MEDIA = frozenset({"img", "video", "audio", "iframe", "object", "embed", "canvas", "math"})
_FIELDS = frozenset({"input", "textarea", "select"})
_CONTAINERS = frozenset({"div", "main", "section", "article", "ul", "ol", "tbody", "table", "body"})

_MOUNT_ID = re.compile(
    r"_*(?:root|app|application|next|nuxt|gatsby|svelte|sapper|elm|mount|spa|redoc|swagger-ui"
    r"|(?:react|vue|q|ember|main|my|web)[-_]?(?:app|root)|(?:app|root|redoc)[-_]?(?:root|container"
    r"|mount)|react|vue|api-reference|graphiql)",
    re.IGNORECASE,
)
_MOUNT_MARKUP = (
    "redoc, rapi-doc, router-outlet, [ng-view], [data-ng-view], [ui-view], [data-ui-view],"
    " [data-reactroot], [v-cloak], [data-sveltekit-preload-data] > div, [id=app][data-page]"
)
# Custom elements that decorate a page, or are its media.
_NOT_AN_APP = re.compile(
    r"icon|player|video|audio|youtube|vimeo|viewer|img|image|announcer|analytics|insights|consent"
    r"|cookie|chat|toggle|button|^amp-|^mjx-"
)
_WAITING_NAMES = re.compile(r"spinner|skeleton|splash|(?<![a-z])(?:pre)?load(?:er|ing)", re.I)
_WAITING = re.compile(
    r"\W*(?:(?:(?:now |app |page |is )*loading|please wait|one moment|just a (?:moment|second)"
    r"|initiali[sz]ing|(?:you are being )?redirect(?:ing|ed)|chargement|cargando|carregando"
    r"|caricamento|wird geladen|lädt|laden|загрузка)(?:\W*|\b.{0,40}(?:\.\.\.|…|please wait\W*))"
    r"|(?:正在)?(?:加载|載入|加載)中?\W*|読み込み中\W*|로딩 ?중\W*)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}")  # Of a template that the browser fills in.
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|turn on|activate|requires?|needs?|without|activer|activa|habilit\w+)\W+"
    r"(?:\w+\W+){0,2}javascript|javascript\W+(?:\w+\W+){0,3}"
    r"(?:enabled|disabled|required|turned o(?:n|ff)|aktivier)|javascript ?を有効|启用 ?javascript",
    re.IGNORECASE,
)
_CODE_TYPES = ("", "module", "text/babel", "text/jsx")
# Scripts that count visits, sell space or ask for consent. None brings a page's content.
_BYSTANDER = re.compile(
    r"analytics|gtag|googletag|gtm\.js|googlesyndication|adsbygoogle|doubleclick|plausible|matomo"
    r"|piwik|_paq|_gaq|fathom|umami|goatcounter|hotjar|clarity\.ms|fbevents|segment\.|mixpanel"
    r"|statcounter|metrika|hm\.baidu|insights|beacon|cookiebot|cookielaw|/cdn-cgi/|datalayer"
    r"|\b(?:stats?|track(?:er|ing)?|pixel|ga)(?:\.min)?\.js",
    re.IGNORECASE,
)
_BUNDLE = re.compile(r"/(?:main|index|app|bundle)\b[^/]*$")
_WRITES = re.compile(
    r"\.(?:innerHTML|outerHTML|textContent|innerText)\s*\+?=|document\.write|\bimport\b"
    r"|\.(?:append(?:Child)?|replaceChildren|insertAdjacent\w+|attachShadow|html|load|render)\("
)
_REDIRECTS = re.compile(
    r"\blocation(?:\.href|\.pathname)?\s*=(?!=)|\blocation\.(?:replace|assign|reload)\("
)


@dataclass(slots=True)
class _Survey:
    """What a body holds outside the site's frame."""

    text: int = 0  # Characters, notices and headings aside.
    heading_text: int = 0
    links: int = 0
    has_frame: bool = False
    has_notice: bool = False  # "Loading…", a spinner, or a request to turn scripts on.
    has_mount: bool = False  # A framework's mount, with nothing to read in it.
    has_widget: bool = False  # An empty custom element, which may be an app or an ornament.
    has_empty_main: bool = False
    empty_ids: list[str] = field(default_factory=list)


def is_shell(document: Document) -> bool:
    """Whether a page, as plain HTTP gave it, needs a browser to fill it.

    The tree is not changed.
    """
    body = document.find("body")
    if body is None:
        return False
    if document.find("script") is None and not body.attr("onload"):
        return False
    return not _has_fallback(document) if is_stub(document, body) else _is_unfilled(document, body)


def _is_unfilled(document: Document, body: Element) -> bool:
    if _opens_with_prose(body) or _has_full_main(body):
        return False
    if (survey := _survey(body)) is None or _has_fallback(document):
        return False
    scripts = [script for script in document.find_all("script") if _may_fill(script)]
    if survey.has_mount:
        return bool(scripts)
    code = "\n".join([body.attr("onload") or "", *(s.text[:_SCRIPT_START] for s in scripts)])
    if survey.links:
        return False
    if not survey.has_frame and _only_redirects(code, survey):
        return True
    if survey.text or not (_WRITES.search(code) or any(s.attr("src") for s in scripts)):
        return False
    if survey.has_notice or survey.has_widget or not (survey.has_frame or survey.heading_text):
        return True
    named = any(f"{name}{quote}" in code for name in survey.empty_ids[:20] for quote in "'\"`")
    return named or survey.has_empty_main


def _only_redirects(code: str, survey: _Survey) -> bool:
    """Whether a page's script does nothing but send the visitor on.

    On a page with words of its own, a redirect in a function may wait for a click.
    """
    if not _REDIRECTS.search(code):
        return False
    return not (survey.text or survey.heading_text) or "{" not in code


def _opens_with_prose(body: Element) -> bool:
    """Whether the body begins with prose, which quickly shows that most pages are no shells."""
    for passage in islice(body.iter_elements(_PASSAGES), 60):
        text = passage.text
        if (
            len(text) >= _PROSE
            and len(text := text.strip()) >= _PROSE
            and passage.closest(_BESIDE_CONTENT) is None
            and "javascript" not in text[:_LONGEST_NOTICE].lower()
        ):
            return True
    return False


def _has_full_main(body: Element) -> bool:
    """Whether the main element is filled, as in indexes and listings, which have no prose."""
    main = next(body.iter_elements(("main", "article")), None) or body.select_one("[role=main]")
    if main is None:
        return False
    links = islice(main.iter_elements("a"), _MANY_LINKS - 1, _MANY_LINKS * 10, _MANY_LINKS)
    return any(link.closest(_BESIDE_CONTENT) is None for link in links)


def _survey(body: Element) -> _Survey | None:
    """Notes what a body holds, or returns None as soon as it finds content."""
    survey = _Survey()
    # With each node, whether it is in a heading, and in a place where a logo may stand.
    stack: list[tuple[Node, bool, bool]] = [(body, False, False)]
    for _ in range(_MOST_NODES):
        if not stack:
            return survey
        node, in_heading, in_splash = stack.pop()
        if isinstance(node, Text):
            if not _count_text(survey, node.data, in_heading):
                return None
        elif isinstance(node, Element) and not _set_aside(survey, node):
            tag = node.tag
            waits = tag not in ("body", "img") and bool(_WAITING_NAMES.search(_names_of(node)))
            if _is_content(node, in_splash or waits):
                return None
            _count_element(survey, node, waits)
            if tag != "svg":
                state = (in_heading or tag in _HEADINGS, in_splash or waits)
                stack.extend((child, *state) for child in reversed(node.children))
    return None


def _set_aside(survey: _Survey, element: Element) -> bool:
    """Returns whether an element is no place for content, and notes what it is instead."""
    if element.tag in _UNREAD:
        return True
    if element.tag == "noscript":
        survey.has_notice |= _is_notice(" ".join(element.text.split()))
        return True
    if _is_frame(element) and not _is_mount(element):
        survey.has_frame = True
        return True
    concealed = element.tag != "body" and is_concealed(element)
    return concealed and _is_small(element) and not _is_mount(element)


def _count_text(survey: _Survey, data: str, in_heading: bool) -> bool:
    """Adds a text to the survey, and returns whether the page can still be a shell."""
    if not (text := data.strip()):
        return True
    if _is_notice(" ".join(text[: _LONGEST_NOTICE * 4].split())):
        survey.has_notice = True
    elif _PLACEHOLDER.fullmatch(text):
        pass
    elif in_heading:
        survey.heading_text += len(text)
    else:
        survey.text += len(text)
    return survey.text <= _MOST_STRAY_TEXT and survey.heading_text <= _MOST_HEADING_TEXT


def _count_element(survey: _Survey, element: Element, waits: bool) -> None:
    tag = element.tag
    if tag == "a" and not (element.attr("href") or "#").startswith("#"):
        survey.links += 1
    if not (tag in _CONTAINERS or "-" in tag or tag == "redoc"):
        return
    if _is_mount(element):
        survey.has_mount |= _is_empty(element)
    elif "-" in tag:
        survey.has_widget |= not _NOT_AN_APP.search(tag) and _is_empty(element)
    elif (waits or tag == "main" or element.attr("id")) and _is_empty(element):
        survey.has_notice |= waits
        survey.has_empty_main |= tag == "main" or element.attr("id") in ("main", "content")
        if name := element.attr("id"):
            survey.empty_ids.append(name)


def _is_content(element: Element, in_splash: bool) -> bool:
    """Whether it is something to look at or to fill in."""
    if element.tag in _FIELDS:
        return element.attr("type") not in ("hidden", "checkbox")
    if element.tag == "svg":
        return not in_splash and next(element.iter_elements("text"), None) is not None
    if element.tag not in _MEDIA:
        return False
    if element.attr("width") in ("0", "1") and element.attr("height") in ("0", "1"):
        return False
    if element.tag != "img" or any(name.startswith("data-") for name in element.attrs):
        return True  # A lazy picture shows a spinner at first.
    names = f"{_names_of(element)} {(element.attr('src') or '')[:200]}"
    return not (in_splash or _WAITING_NAMES.search(names) or "logo" in names.lower())


def _is_frame(element: Element) -> bool:
    if element.tag in ("html", "body", "main"):
        return False
    names = _names_of(element)
    if not (
        element.tag in _FRAME_TAGS
        or element.attr("role") in _FRAME_ROLES
        or hint_of(names) >= Hint.CHROME
        or _FRAME_NAMES.search(names)
    ):
        return False
    # A wrapper such as `sidebar-layout` has a frame's name, and the content inside.
    if next(element.iter_elements(("main", "article")), None) is not None:
        return False
    prose = sum(len(p.text) for p in islice(element.iter_elements(_PASSAGES), 40))
    return prose <= _MOST_FRAME_PROSE or hint_of(names) is Hint.OVERLAY


def _is_mount(element: Element) -> bool:
    name = element.tag if "-" in element.tag else element.attr("id")
    return bool(name and _MOUNT_ID.fullmatch(name)) or element.matches(_MOUNT_MARKUP)


def _is_empty(element: Element) -> bool:
    """Whether it has no text but notices, or is a frame around a box that has none."""
    stack: list[Node] = list(element.children)
    has_frame = has_gap = False
    for _ in range(_MOST_NODES // 5):
        if not stack:
            return has_gap or not has_frame
        node = stack.pop()
        if isinstance(node, Text):
            text = " ".join(node.data.split())
            if text and not _is_notice(text) and not _PLACEHOLDER.fullmatch(text):
                return False
        elif isinstance(node, Element) and node.tag not in _UNREAD and node.tag != "noscript":
            if _is_frame(node):
                has_frame = True
            elif _WAITING_NAMES.search(_names_of(node)):
                has_gap = True
            else:
                has_gap |= node.tag in _CONTAINERS and next(node.iter_elements(), None) is None
                stack.extend(node.children)
    return False


def _is_small(element: Element) -> bool:
    """Whether an element is small. A large concealed one may be a page that awaits its script."""
    return len(element.text) <= _LONGEST_NOTICE and element.select_one("a[href], img") is None


def _is_notice(text: str) -> bool:
    if len(text) > _LONGEST_NOTICE:
        return False
    asks = "javascript" in text.lower() and _ASKS_FOR_SCRIPTS.search(text)
    return bool(asks or _WAITING.fullmatch(text))


def _has_fallback(document: Document) -> bool:
    """Whether the page serves readers without scripts, or sends them on."""
    fallbacks = list(islice(document.iter_elements("noscript"), 20))
    paragraphs = (e for fallback in fallbacks for e in fallback.stripped_strings)
    return (
        sum(len(text) for text in paragraphs if "{" not in text) > _MOST_FALLBACK_TEXT
        or sum(len(fallback.select("a[href]")) for fallback in fallbacks) > _MOST_FALLBACK_LINKS
        or any(
            "url" in (meta.attr("content") or "").lower() and not meta.closest("noscript")
            for meta in document.select("meta[http-equiv=refresh i]")
        )
    )


def _may_fill(script: Element) -> bool:
    kind = (script.attr("type") or "").strip().lower()
    if kind not in _CODE_TYPES and "javascript" not in kind and not kind.endswith("-module"):
        return False
    if source := script.attr("src"):
        return bool(_BUNDLE.search(source)) or not _BYSTANDER.search(source)
    # A vendor's snippet is short. An app may mention anything.
    code = script.text.strip()
    return bool(code) and (len(code) > 2000 or "innerHTML" in code or not _BYSTANDER.search(code))


def _names_of(element: Element) -> str:
    return f"{element.attr('id', '')} {element.attr('class', '')}"[:400]
