"""Recognises bot challenges and block pages, and names who sent them.

A page counts only if it has little to read and carries the machinery or the exact wording of one.
"""

import re
from collections.abc import Mapping
from itertools import islice

from turbohtml import Document, Element, Node, Text

_MOST_LINKS = 30
_MOST_NODES = 3000
_MOST_TEXT = 2000  # Characters. Vendors explain themselves at some length.
_MOST_UNBRANDED_TEXT = 500
_SCRIPT_START = 20_000  # Characters.

_HEADERS = (
    ("cloudflare", "cf-mitigated", ("challenge",)),
    ("aws_waf", "x-amzn-waf-action", ("challenge", "captcha", "block")),
    ("vercel", "x-vercel-mitigated", ("challenge", "deny")),
)
# Only what the wall itself has: each vendor also puts passive scripts on ordinary pages.
_ELEMENTS = {
    "cloudflare": "#challenge-running, #cf-challenge-running, .cf-browser-verification,"
    " form[action*=__cf_chl_]",
    "akamai": "#sec-if-cpt-container, iframe#sec-cpt-if, meta[content*='bm-verify=']",
    "imperva": "iframe#main-iframe[src*=_Incapsula_Resource]",
    "datadome": "script[src*='ct.captcha-delivery.com/'], iframe[src*='.captcha-delivery.com/']",
    "ddos_guard": "script[src*='/ddos-guard/js-challenge/'], #ddg-captcha",
    "anubis": "script#anubis_challenge, script#anubis_version",
}
_ANY_ELEMENT = ", ".join(_ELEMENTS.values())
_SCRIPTS = {
    "cloudflare": re.compile(r"window\._cf_chl_opt\s*=\s*\{"),
    "aws_waf": re.compile(r"window\.gokuProps\s*=\s*\{"),
    "sucuri": re.compile(r"sucuri_cloudproxy_js\s*="),
}
# A title, and words that must be on the page as well.
_WORDINGS = tuple(
    (vendor, re.compile(title), re.compile(words))
    for vendor, title, words in (
        ("cloudflare", r"attention required! \| cloudflare", r"ray id|been blocked|security check"),
        ("cloudflare", r"access denied \| .* used cloudflare to restrict access.*", r"ray id"),
        ("akamai", r"access denied", r"reference #\d+\.[0-9a-f]+\.\d+"),
        ("imperva", r"pardon our interruption\.*", r"made us think you were a bot"),
        ("perimeterx", r"access to this page has been denied\.?", r"automation tools|press & hold"),
        ("sucuri", r"sucuri website firewall - .*", r"block id|block reason"),
        ("ddos_guard", r"ddos-guard", r"checking your browser"),
        ("vercel", r"vercel security checkpoint", r"verifying your browser|enable javascript"),
        ("f5", r"request rejected", r"your support id is"),
    )
)
_WALL_TITLE = (
    r"just a moment|one moment,? please|one more step|please wait|attention required|access denied"
    r"|(?:security|robot|bot|browser|human) (?:check|verification)|captcha(?: required)?"
    r"|verification required|checking your browser|robot or human|are you (?:a )?(?:human|robot)"
    r"|(?:please )?(?:verify|confirm|prove) (?:that )?you(?: are|['’]re) (?:a )?"
    r"(?:human|not a robot)"
)
_IS_WALL_TITLE = re.compile(rf"(?:{_WALL_TITLE})[.…!?]*(?: [-–|] .*)?")
_ANY_TITLE = re.compile("|".join([_IS_WALL_TITLE.pattern, *(w[1].pattern for w in _WORDINGS)]))
_DEMAND = re.compile(
    r"(?:verify|verifying|confirm|prove|make sure) (?:that )?you(?: are|['’]re) (?:a )?"
    r"(?:human|not a (?:ro)?bot)|checking your browser|unusual traffic from your"
    r"|(?:complete|solve) the (?:captcha|security check|challenge)|characters you see"
)
_CAPTCHAS = (
    ".g-recaptcha, .h-captcha, .cf-turnstile, .smart-captcha, .frc-captcha, #px-captcha,"
    " form[action*=captcha i], form img[src*=captcha i], iframe[src*=captcha i]"
)
_MARKS = f"{_ANY_ELEMENT}, {_CAPTCHAS}"
_OTHER_PURPOSE = "textarea:not([name*=captcha i]), input[type=password i], input[type=email i], pre"
_UNREAD = frozenset({"script", "style", "template", "svg"})


def challenge_by_headers(headers: Mapping[str, str]) -> str | None:
    """Names the bot challenge that a response's headers give away, if any.

    Names are in lower case. Headers that only show who serves the site don't count.
    """
    for vendor, name, values in _HEADERS:
        if headers.get(name, "").strip().lower() in values:
            return vendor
    return "sucuri" if headers.get("x-sucuri-block") else None


def challenge_of(document: Document) -> str | None:
    """Names a challenge page's vendor, or `captcha` or `browser_check` if it names none."""
    title = _words_of(document.select_one("title"))
    titled = _ANY_TITLE.fullmatch(title) is not None
    if not titled and next(islice(document.iter_elements("a"), _MOST_LINKS, None), None):
        return None
    scripts = document.select("script")
    vendor = _by_script(scripts)
    if not (titled or vendor or scripts or document.select_one("iframe, form, meta[http-equiv]")):
        return None
    if not (titled or vendor or document.select_one(_MARKS) or (scripts and not title)):
        return None
    if (text := _short_text(document)) is None:
        return None
    return vendor or _by_vendor(document, title, text) or _unbranded(document, title, text)


def _by_script(scripts: list[Element]) -> str | None:
    for script in scripts[:20]:
        if "json" in (script.attr("type") or "") or not (code := script.text[:_SCRIPT_START]):
            continue
        for vendor, pattern in _SCRIPTS.items():
            if pattern.search(code):
                return vendor
    return None


def _by_vendor(document: Document, title: str, text: str) -> str | None:
    for vendor, selector in _ELEMENTS.items():
        if document.select_one(selector):
            return vendor
    for vendor, its_title, words in _WORDINGS:
        if its_title.fullmatch(title) and words.search(text):
            return vendor
    if document.select_one("#px-captcha") and (_ANY_TITLE.fullmatch(title) or "& hold" in text):
        return "perimeterx"
    if title.startswith("access to this page has been denied") and any(
        "_pxAppId" in script.text for script in document.iter_elements("script")
    ):
        return "perimeterx"
    # Imperva's script is on ordinary pages too, but those have something else.
    if (
        not (title or text)
        and document.select_one("script[src*=_Incapsula_Resource]")
        and not document.select_one("body :not(script), frame")
    ):
        return "imperva"
    return None


def _unbranded(document: Document, title: str, text: str) -> str | None:
    if len(text) > _MOST_UNBRANDED_TEXT or document.select_one(_OTHER_PURPOSE):
        return None
    heading = _words_of(document.select_one("h1"))
    titled = _IS_WALL_TITLE.fullmatch(title) or _IS_WALL_TITLE.fullmatch(heading)
    if document.select_one(_CAPTCHAS):
        # With no title to say so, any field but the answer's makes it an ordinary form.
        fields = document.select("select, input:not([type=hidden], [type=submit], [name*=captcha])")
        bare = not fields and not heading and _DEMAND.search(text)
        return "captcha" if titled or bare or (not fields and "unusual traffic" in text) else None
    acts = document.select_one("script, meta[http-equiv=refresh i]")
    if titled and acts and _DEMAND.search(text) and len(document.select("a")) <= 2:
        return "browser_check"
    return None


def _words_of(element: Element | None) -> str:
    return " ".join(element.text[:300].lower().split()) if element else ""


def _short_text(document: Document) -> str | None:
    """The body's text in lower case, or None if there is more than a wall would have."""
    stack: list[Node] = [*document.select("body")]
    words: list[str] = []
    length = 0
    for _ in range(_MOST_NODES):
        if not stack:
            return " ".join(words).lower()
        node = stack.pop()
        if isinstance(node, Element) and node.tag not in _UNREAD:
            stack.extend(reversed(node.children))
        elif isinstance(node, Text) and (text := " ".join(node.data.split())):
            words.append(text)
            if (length := length + len(text)) > _MOST_TEXT:
                return None
    return None
