"""Reads sign-in forms, and tells a page that is nothing but one."""

import re
from collections.abc import Collection
from typing import NamedTuple

from turbohtml import Document, Element

from crawlerproj.extract.html.links import base_of
from crawlerproj.extract.html.parsing import PageTooComplex, parse

SIGN_IN_WORDS = re.compile(
    r"\b(?:(?:log|sign)[ -]?(?:in|on)|authenticat|members only|restricted|protected|expired"
    r"|anmeld|einloggen|connexion|se connecter|iniciar sesi|inloggen|accedi|вход)|ログイン|登录",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"(?:(?:log|sign)[ -]?in|authentication) (?:is )?(?:required|to continue)"
    r"|(?:please|you must) (?:log|sign) ?in(?: to continue)?",
    re.IGNORECASE,
)
_PASSWORD = "input[type=password i]"
_FRAME = "nav, header, footer, aside, dialog:not([open]), [hidden]"
_SUBMIT = "button:not([type]), :is(button, input)[type=submit i]"
_TOKEN = re.compile("csrf|xsrf|token|nonce", re.IGNORECASE)
# Most letters beside the form: under a heading that speaks of signing in, and under any other.
_MOST_LETTERS, _MOST_UNDER_OTHER_HEADING = 600, 60


class SignInForm(NamedTuple):
    action: str | None  # None if it is sent to no web address.
    values: list[tuple[str, str]]  # What a browser would send of it untouched.
    names: list[str]  # Of all its controls.
    posts: bool
    uses_scripts: bool  # A script has a part in sending it.


def find_form(
    data: bytes, charset: str | None, url: str, fields: Collection[str]
) -> SignInForm | None:
    """The form with all these fields, or else the likest that has a password."""
    try:
        document = parse(data, charset, url)
    except PageTooComplex:
        return None

    def likeness(form: Element) -> tuple[int, bool]:
        # A form to register has the same fields, and the password twice.
        return len(set(fields) & set(_names(form))), len(form.select(_PASSWORD)) == 1

    forms = [
        form
        for form in document.find_all("form")
        if form.select_one(_PASSWORD) or set(fields) <= set(_names(form))
    ]
    return _read(max(forms, key=likeness), document, url) if forms else None


def is_sign_in_page(data: bytes, charset: str | None) -> bool:
    """Whether a page asks its visitor to sign in, and has next to nothing else to say."""
    try:
        document = parse(data, charset)
    except PageTooComplex:
        return False
    headings = [" ".join(it.text.split()) for it in document.select("title, h1, h2, legend")]
    fields = [field for field in document.select(_PASSWORD) if not field.closest(_FRAME)]
    content = document.select_one("main, [role=main]") or document.select_one("body")
    if content is None:
        return False
    has_form = any(_is_for_signing_in(field, content) for field in fields)
    if not (has_form or any(_DEMAND.fullmatch(it.text.strip()) for it in document.select("h1"))):
        return False
    # A heading inside a box in the page's margin says nothing of the page.
    is_named = any(map(SIGN_IN_WORDS.search, headings[:2]))
    most = _MOST_LETTERS if is_named or not has_form else _MOST_UNDER_OTHER_HEADING
    return _own_letters(content) <= most


def has_no_prose(data: bytes, charset: str | None) -> bool:
    """Whether a page shows next to nothing but its frame, links and controls."""
    try:
        body = parse(data, charset).select_one("body")
    except PageTooComplex:
        return False
    return body is None or _own_letters(body) <= _MOST_UNDER_OTHER_HEADING


def _own_letters(content: Element) -> int:
    content.remove(f"{_FRAME}, a, label, button, select, script, style, template, noscript")
    return sum(map(str.isalpha, content.text))


def _is_for_signing_in(field: Element, content: Element) -> bool:
    form = field.closest("form")
    is_new = field.attr("autocomplete") == "new-password"
    is_alone = form is None or len(form.select(_PASSWORD)) == 1
    return is_alone and not is_new and content in field.ancestors


def _names(form: Element) -> list[str]:
    controls = form.select(":is(input, select, textarea, button)[name]")
    return list(dict.fromkeys(control.attr("name") or "" for control in controls))


def _read(form: Element, document: Document, url: str) -> SignInForm:
    values, button = list(form.form_data()), form.select_one(_SUBMIT)
    if button is not None and (name := button.attr("name")):
        values.append((name, button.attr("value") or ""))
    written = (button is not None and button.attr("formaction")) or form.attr("action") or ""
    action = base_of(document, url)[1].resolve(written) if written.strip() else url
    hidden = form.select("input[type=hidden i][name]")
    awaits_token = any(
        _TOKEN.search(it.attr("name") or "") and not it.attr("value") for it in hidden
    )
    return SignInForm(
        action,
        values,
        _names(form),
        posts=(form.attr("method") or "").lower() == "post",
        uses_scripts=awaits_token or "onsubmit" in form.attrs,
    )
