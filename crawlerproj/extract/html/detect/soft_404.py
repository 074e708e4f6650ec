"""Recognises a "not found" page that was sent as a success.

Its title or heading must say so and nothing else, and its content must be no more than an apology.
"""

import re
from itertools import islice

from turbohtml import Document, Element, Node, Text

from crawlerproj.extract.html.content.names import Hint, hint_of
from crawlerproj.extract.html.visibility import is_concealed

_LONGEST_HEADING = 200
_MOST_TEXT = 600  # Characters of content, links aside.
_NEXT_TO_NO_TEXT = 24  # Enough for the name of a server.
_MOST_NODES = 5000
_HINTS, _SAYS = 1, 2

# Each line is one language's ways to say that a page is missing.
_MISSING_PAGE = "|".join(
    r"""
(?:(?:the|this|that) )?(?:requested )?(?:web ?)?(?:page|url|file|document|article|post|product)
    (?: (?:that )?you(?: re| are| were| have| ve)? [a-z]+(?: for| to [a-z]+)?)?(?: /\S*)?
    (?: (?:(?:was |is )?not|wasn t|(?:can ?not|can t|could not|couldn t) be) found
    | (?:does not|doesn t|no longer) exists?)(?: on this server)?
(?:we )?(?:can ?not|can t|could not|couldn t)(?: seem to)? find (?:the|this|that) page
    (?: you(?: re| are| were)? (?:looking for|requested))?
no such page
(?:(?:die|diese) )?(?:(?:angeforderte|gesuchte|gewünschte) )?seite (?:wurde |konnte )?(?:leider )?
    (?:nicht gefunden(?: werden)?|existiert (?:leider )?nicht)
(?:(?:la|cette) )?page (?:demandée |que vous (?:re)?cherchez )?
    (?:(?:est )?introuvable|non trouvée|inexistante|n existe (?:pas|plus))
(?:(?:la|esta|a) )?p[aá]gina (?:solicitada |que (?:buscas?|procura) )?
    (?:n[aã]?o (?:foi |fue )?encontrada|n[aã]?o existe)
no se (?:ha encontrado|encontró|encuentra|pudo encontrar) (?:la|esta) página
(?:(?:la|questa) )?pagina (?:richiesta )?non (?:(?:è stata )?trovata|esiste)
(?:(?:de|deze) )?pagina (?:niet gevonden|bestaat niet)
sidan (?:hittades inte|kunde inte hittas|finns inte)
siden? (?:(?:blev|ble) )?ikke (?:fundet|funnet)|fant ikke siden
sivua ei löy(?:dy|tynyt)
nie znaleziono strony|strona nie (?:została znaleziona|istnieje)
stránka (?:nenalezena|nebyla nalezena|neexistuje|sa nenašla)
(?:az )?oldal nem található
pagina nu a fost găsită
sayfa bulunamad[ıi]
(?:запрашиваемая )?страница не (?:найдена|существует)|такой страницы (?:нет|не существует)
сторінк[ау] не знайден[ао]
η σελίδα δε(?:ν)? βρέθηκε
halaman tidak (?:ditemukan|dijumpai)
không tìm thấy trang|trang không tồn tại
(?:您?(?:访问|訪問|请求|要找)的)?(?:页面|頁面|网页|網頁)(?:不存在|未找到|找不到|没有找到)
(?:找不到|未找到)(?:该|此)?(?:页面|頁面|网页|網頁)
(?:お探しの|指定された)?ページ[がは]見つかりません(?:でした)?
(?:요청하신 )?페이지를 찾을 수 없(?:습니다|음)
الصفحة غير موجودة|لم يتم العثور على الصفحة
(?:הדף|העמוד) לא נמצא
صفحه (?:پیدا|یافت) نشد
(?:पेज|पृष्ठ) नहीं मिला
ไม่พบหน้า(?:ที่ต้องการ|นี้)?
""".replace("\n    ", "")
    .strip()
    .splitlines()
)
_FILLER = (
    r"(?:404|http|error|erreur|fehler|errore|erro|fout|błąd|ошибка|错误|エラー|o+ps|whoops|ups|oups"
    r"|sorry|uh oh|we re sorry|désolé|lo sentimos|抱歉|对不起|很抱歉)"
)
_NOT_FOUND = r"not found|nicht gefunden|introuvable|n[aã]?o encontrad[oa]|non trovato|не найдено"
_SAYS_MISSING = re.compile(
    rf"(?:{_FILLER} ?){{0,3}}(?:{_MISSING_PAGE})(?: {_FILLER}){{0,2}}"
    rf"|(?:{_FILLER} )?404 (?:{_FILLER} )?(?:{_NOT_FOUND})|not found 404"
)
# These could as well name a room, a poem or an issue.
_HINTS_MISSING = re.compile(rf"(?:{_FILLER} ?){{1,3}}(?:{_NOT_FOUND})?|{_NOT_FOUND}")
_APOLOGY = re.compile(
    rf"(?:{_MISSING_PAGE})(?! (?:errors?|messages?|pages?|template|is|by)\b)"
    r"|\b(?:page|url|resource|address) (?:that )?you(?: re| are| were| have| ve)?"
    r" (?:looking|requested|asked|tried|trying|entered)|requested url .{0,200}was not found"
    r"|nothing was found at this|\b(?:page|it) (?:may|might) have (?:been )?(?:re)?moved"
)
_WAY_OUT = re.compile(
    r"\b(?:sorry|o+ps|go back|home ?page|try (?:a |the )?search\w*|check the (?:url|address)"
    r"|leider|startseite|désolée?s?|accueil|lo sentimos|desculpe|spiacenti|helaas|главную)\b"
    r"|抱歉|首页|申し訳|죄송"
)
_QUOTATION = re.compile(r'["“„«「][^"“”«»「」]*["”“»」]')
# Explanations, questions about an error, and searches without a result.
_DISCUSSION = re.compile(
    r"\b(?:status code|indicates|means that|occurs when|i (?:get|got|see|keep|am getting|m getting)"
    r"|my (?:site|website|server|app|blog)|search results|no results|your (?:search|query)"
    r"|add to (?:cart|basket|bag))\b"
)
_SEPARATOR = re.compile(r"\s[-–—/]\s|[|·•»«｜_]|::|:\s")
_PUNCTUATION = re.compile(r"""[-\s.,:;!?¡¿'’"“”()\[\]–—…。、，！：|]+""")
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:(?:is-|u-|ng-)?hid(?:e|den)|d-none|invisible)(?:\s|$)")
_CONDITIONS = ("v-if", "v-else", "v-show", "x-show", "ng-if", "ng-show")
_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "dialog", "select"})
_FRAME = frozenset({"header", "footer", "nav", "aside", "a"})
_SUBSTANCE = frozenset({"pre", "blockquote", "time", "video", "audio", "figcaption", "textarea"})
_PRICE = re.compile(r"[$€£¥]\s?\d|\d\s?[€£]")


def is_soft_404(document: Document) -> bool:
    title = document.select_one("title")
    parts = _SEPARATOR.split(title.text[:_LONGEST_HEADING]) if title else []
    # A site puts its name before or after the page's own title, which may have two parts.
    by_title = max(map(_claim, {*parts[:1], *parts[-1:], " ".join(parts[:2])}))
    headings = document.select("h1")[:4] or document.select("h2")[:4]
    if len(headings) == 1 and headings[0].closest("header, a"):  # That h1 may be the site's logo.
        headings += document.select("h2")[:4]
    heading = next((h for h in headings if _claim(_start_of(h)) and _is_shown(h)), None)
    if not by_title and heading is None and headings:
        return False
    if (body := document.select_one("body")) is None:
        return False
    if not by_title and heading is None and not _claim(next(body.stripped_strings, "")):
        return False
    return _is_only_an_apology(body, heading, by_title)


def _is_only_an_apology(body: Element, heading: Element | None, by_title: int) -> bool:
    content = _content(body, heading)
    if not content:  # An empty shell's title says nothing about what its script will show.
        return (
            content is not None and by_title == _SAYS and body.select_one("script, a, img") is None
        )
    claims = [_claim(text) for text, _ in content]
    if by_title < _SAYS and any(
        in_h1 and not claim for (_, in_h1), claim in zip(content, claims, strict=True)
    ):
        return False  # The page's real heading is about something else.
    rest = " ".join(text for (text, _), claim in zip(content, claims, strict=True) if not claim)
    words = _plain(rest)
    if _DISCUSSION.search(words) or _PRICE.search(rest):
        return False
    # A heading may be repeated as a breadcrumb, so only other words for it count.
    said = {
        _plain(text) for (text, _), claim in zip(content, claims, strict=True) if claim == _SAYS
    }
    if len(said) > 1 or _APOLOGY.search(_plain(_QUOTATION.sub(" ", rest))):
        return True
    if not (said or (by_title == _SAYS and any(claims))):
        return False
    return len(words) <= _NEXT_TO_NO_TEXT or bool(_WAY_OUT.search(words))


def _claim(text: str) -> int:
    """How plainly the text says that a page is missing, and nothing else."""
    if len(text) > _LONGEST_HEADING:
        return 0
    words = _plain(text)
    if _SAYS_MISSING.fullmatch(words):
        return _SAYS
    return _HINTS if _HINTS_MISSING.fullmatch(words) else 0


def _plain(text: str) -> str:
    return _PUNCTUATION.sub(" ", text.lower()).strip()


def _start_of(heading: Element) -> str:
    return " ".join(islice(heading.stripped_strings, 6))


def _is_shown(heading: Element) -> bool:
    return not any(isinstance(e, Element) and _is_unseen(e) for e in (heading, *heading.ancestors))


def _is_unseen(element: Element) -> bool:
    return (
        element.tag in _UNSEEN
        or is_concealed(element)
        or bool(_HIDING_CLASS.search(element.attr("class") or ""))
        or any(name in element.attrs for name in _CONDITIONS)
    )


def _content(body: Element, heading: Element | None) -> list[tuple[str, bool]] | None:
    """Each text outside the frame, and whether it is an h1. None if there is real content."""
    around: set[Node] = {heading, *heading.ancestors} if heading else set()
    main = heading.closest("main") if heading else body.select_one("main")
    stack: list[Node] = [main or body]
    around.add(stack[0])
    texts: list[tuple[str, bool]] = []
    length = 0
    for _ in range(_MOST_NODES):
        if not stack:
            return texts
        node = stack.pop()
        if isinstance(node, Element):
            if node not in around and _is_frame(node):
                continue
            if node.tag in _SUBSTANCE:
                return None
            if node.tag != "h1":
                stack.extend(reversed(node.children))
                continue
        if isinstance(node, Text | Element) and (text := _text_of(node)):
            texts.append((text, isinstance(node, Element)))
            if (length := length + len(text)) > _MOST_TEXT:
                return None
    return None


def _text_of(node: Text | Element) -> str:
    return " ".join(node.data.split() if isinstance(node, Text) else node.stripped_strings)


def _is_frame(element: Element) -> bool:
    if element.tag in _FRAME or _is_unseen(element):
        return True
    names = f"{element.attr('id') or ''} {element.attr('class') or ''}"
    # A wrapper named after its sidebar may hold the content too.
    return hint_of(names) >= Hint.CHROME and not any(
        inner.tag in ("h1", "article", "main") for inner in islice(element.iter_elements(), 200)
    )
