"""Tells the links that change something on a site from those that only show a page.

A verb alone is no evidence, since manuals and shops have pages named `delete` and `watch`. It must
stand where an application puts its commands: in a command parameter, or next to what it acts on.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from crawlerproj.records import Fate, Reason, printable, skipped
from crawlerproj.rules.globs import PathPattern
from crawlerproj.urls import split


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


# These are matched against a whole name, in lower case and with its separators removed.
_SIGN_OUT = _words(r"""
    (?:do|user|users|wp|account|auth|customer|member|admin|session|sso|saml|secure)?
    (?:log|sign)(?:me)?(?:out|off)(?:all|user|now|action|everywhere)?
    |(?:end|destroy|kill)session|abmelden|ausloggen|d[eé]connexion|sed[eé]connecter
    |cerrarsesi[oó]n|uitloggen|wyloguj|выйти|ログアウト|退出登录
""")
_SIGNS_OUT_OF = re.compile(r"(?i:log|sign) (?i:out) (?:\S+|(?:of|from) all \w+)")  # A link's text.
_PHRASE = _words(r"""
    (?:addto|removefrom|empty|clear)(?:cart|basket|bag|wishlist|compare|favou?rites?)
    |(?:cart|basket|wishlist)(?:add|remove)|removeitem|mark(?:all)?(?:as)?(?:un)?read
""")
# Verbs that are seldom a thing's name.
_STRONG_WORDS = r"""
    delete|del|remove|destroy|erase|trash|purge|edit|revert|rollback|(?:up|down|un)?vote|toggle
    |(?:un)?subscribe|un(?:watch|follow|like|star|lock|pin|block|publish|delete|protect|ban)
    |approve|reject|revoke|deactivate|disable|enable|dismiss|cancel|reopen|markpatrolled|impersonate
"""
_STRONG = _words(_STRONG_WORDS)
_VERB = _words(rf"""
    {_STRONG_WORDS}|watch|follow|like|star|lock|pin|block|ban|flag|publish|protect|close|resolve
    |add|move|rename|restore|reset|clear|empty|accept|decline|join|leave|hide|favou?rite|bookmark
    |activate|save|submit
""")
_COMMAND = _words("action|veaction|do|act|op|cmd|task|mode|sa|func")
_ROUTE = _words("route|r|page|p|title|view|controller|path")
_FORGERY_TOKEN = _words(r"""
    \w*(?:csrf|xsrf)\w*|\w*nonce|sesskey|sectok|formhash|formkey
    |(?:authenticity|form|security|requestverification)token
""")
_TOKEN = _words(r"\w*token|auth|hash|sig|signature")
_REFERENCE = _words(r"""
    docs?|documentation|help|manuals?|man|guides?|reference|ref|kb|faqs?|tutorials?|howtos?|learn
    |handbook|glossary|dictionary|cli|commands?|functions?|methods?|tags?|category|categories
""")
_TITLED = _words("wiki|blog|news|articles?")  # The next segment is a title, or the site's own tool.
_OWN_THING = _words("(?:my)?(?:account|profile|cart|basket|wishlist|notifications?|sessions?)|me")
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{12,}")
_ID_NAME = re.compile(r"(?i:^[a-z]?id|[_-]id|^pk)$|[a-z]I[dD]$")
# What it acts on follows it, as in /Tools:MovePage/Rota.
_NAMESPACED_TOOL = re.compile(r"\w+:(?:move|rename|delete|edit|protect)page", re.IGNORECASE)
_DATED = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}/[^/]+/?$")
_SCRIPT = re.compile(r"\.(?:php|aspx?|ashx|cgi|jsp|do|action|pl|cfm)$|;.*")
_STATIC = re.compile(r"\.(?:html?|md|txt)$")
_WORD = re.compile(r"[A-Z]?[^\W_A-Z]+|[A-Z]+(?![a-z])")
# Most queries are passed on this alone, which keeps a crawl with no session fast.
_MAY_BE_PLAIN = re.compile("add|remove|delete|vote|empty|clear|unsubscribe", re.IGNORECASE)
_PLAIN_VERB = _words("delete|remove|(?:up|down)?vote|unsubscribe")

Query = Sequence[tuple[str, str]]


class Action(NamedTuple):
    word: str  # What an `include` must hold to name the link.
    evidence: str


class Actions:
    """Refuses the links that would change something, unless an `include` names them."""

    def __init__(self, include: Sequence[str], *, has_session: bool, linear: bool = False) -> None:
        self.has_session = has_session
        self._include = [PathPattern(text, linear=linear) for text in include]

    def refusal(self, url: str, label: str = "", source: str | None = None) -> Fate | None:
        """`label` is the link's text, and `source` the URL of the page that has the link."""
        if self.has_session:
            action = action_in(url, label, source)
        else:
            action = plain_action_in(url) if "?" in url else None
        if action is None or self._is_named(url, action):
            return None
        return skipped(Reason.ACTION, printable(action.evidence))

    def _is_named(self, url: str, action: Action) -> bool:
        """Whether a pattern spells the action out. `/notes/*` does not name `/notes/7/delete`."""
        target, word = split(url)[2], _joined(action.word)
        return any(
            pattern.matches(target)
            and (pattern.text == target or bool(word and word in _joined(pattern.text)))
            for pattern in self._include
        )


def plain_action_in(url: str) -> Action | None:
    """The action in a query that changes something even for a visitor with no session."""
    text = url.partition("?")[2]
    query = parse_qsl(text, keep_blank_values=True) if _MAY_BE_PLAIN.search(text) else []
    for name, value in query:
        key, command = _joined(name), _joined(value)
        if _PHRASE.fullmatch(key) or (_PLAIN_VERB.fullmatch(key) and _ID.fullmatch(value)):
            return Action(name, f"{name} in its query")
        is_aimed = _PLAIN_VERB.fullmatch(command) and _names_an_id(query)
        if key in ("action", "do", "act", "task") and (is_aimed or _PHRASE.fullmatch(command)):
            return Action(value, f"{name}={value}")
    return None


def action_in(url: str, label: str = "", source: str | None = None) -> Action | None:
    """The action in a link, for a visitor who is signed in."""
    path, query = _path_and_query(url)
    source_path, source_query = _path_and_query(source) if source else ("", [])
    is_tool = path.rstrip("/").rpartition("/")[0] == source_path.rstrip("/") != ""
    return (
        _in_query(query)
        or _in_path(path, query, label if is_tool else "")
        or _by_token(path, query, label, source_query)
        or _by_label(path, query, label)
    )


def _path_and_query(url: str) -> tuple[str, Query]:
    # An app's route is a path too.
    path, _, query = split(url)[2].replace("#!", "/").replace("#", "").partition("?")
    return unquote(path), parse_qsl(query.replace(";", "&"), keep_blank_values=True)


def _in_query(query: Query) -> Action | None:
    for name, value in query:
        key, words = _joined(name), _words_of(value)
        is_set = value.lower() not in ("0", "false", "no")
        if is_set and any(it.fullmatch(key) for it in (_SIGN_OUT, _PHRASE, _STRONG)):
            return Action(name, f"{name} in its query")
        if _STRONG.fullmatch("".join(_words_of(name)[:1])) and _ID.fullmatch(value):
            return Action(name, f"{name} in its query")
        if words and (_COMMAND.fullmatch(key) or key == "a"):
            verbs, command = _STRONG if key == "a" else _VERB, "".join(words)
            is_command = _SIGN_OUT.fullmatch(command) or _PHRASE.fullmatch(command)
            is_glued = re.match("delete|remove|edit(?!ion|or)", command)
            if is_command or is_glued or verbs.fullmatch(words[0]) or _STRONG.fullmatch(words[-1]):
                return Action(value, f"{name}={value}")
        is_route = _ROUTE.fullmatch(key) or (key == "q" and "/" in value)
        if is_route and (action := _in_path(f"/wiki/{value}", query if "/" in value else [], "")):
            return action
    return None


def _in_path(path: str, query: Query, tool_label: str) -> Action | None:
    """`tool_label` is the link's text, if the path is its page's own with one more segment."""
    segments = [_SCRIPT.sub("", segment) for segment in path.split("/") if segment]
    if tool := next(filter(_NAMESPACED_TOOL.fullmatch, segments[:-1]), None):
        return Action(tool.partition(":")[2], f"{tool} in its path")
    # Only ids may follow a command, as in /delete/7.
    at = len(segments) - 1
    while at > 0 and _ID.fullmatch(segments[at]):
        at -= 1
    if at < 0:
        return None
    name, before = segments[at], [segment.lower() for segment in segments[:at]]
    if at and _signs_out(segments[at - 1], before[:-1]) and not _STATIC.search(name):
        return Action(segments[at - 1], f"{segments[at - 1]} in its path")  # As in /logout/all.
    has_id = at < len(segments) - 1 or _names_an_id(query)
    is_action = _signs_out(name, before) or (
        not _DATED.search(path) and _is_command(name, before, tool_label, has_id=has_id)
    )
    return Action(name, f"{name} in its path") if is_action else None


def _signs_out(name: str, before: list[str]) -> bool:
    if _is_reference(before):
        return False
    if _joined(name.rpartition(":")[2]) == "userlogout":
        return True
    is_title = before and _TITLED.fullmatch(before[-1]) and not name.islower()
    return not is_title and bool(_SIGN_OUT.fullmatch(_joined(_STATIC.sub("", name))))


def _is_command(name: str, before: list[str], tool_label: str, *, has_id: bool) -> bool:
    whole, words, previous = _joined(name), _words_of(name), "".join(before[-1:])
    if not words or _STATIC.search(name):
        return False
    is_verb = bool(_VERB.fullmatch(whole) or _PHRASE.fullmatch(whole))
    if is_verb and _ID.fullmatch(previous):
        return True
    is_title = _TITLED.fullmatch(previous) and not (has_id and is_verb and name.islower())
    if is_title or _is_reference(before):
        return False
    if _PHRASE.fullmatch(whole) or (is_verb and _OWN_THING.fullmatch(previous)):
        return True
    if has_id:
        return len(words) <= 2 and any(map(_STRONG.fullmatch, words))
    if "api" in before:  # With nothing to act on, this describes a call.
        return False
    is_deep = len(before) >= 2 and name.islower()
    return bool(_STRONG.fullmatch(whole) and is_deep) or (is_verb and _joined(tool_label) == whole)


def _by_token(path: str, query: Query, label: str, source_query: Query) -> Action | None:
    """A site guards a link against forgery only if it does something."""
    if any(name == "client_id" for name, _ in query):  # OpenID's nonce renews a session.
        return None
    carried = {name for name, _ in source_query}  # Some sites put the token on every link.
    for name, value in query:
        if name in carried or not value:
            continue
        if _FORGERY_TOKEN.fullmatch(_joined(name)) or name == "_token":
            return Action(name, f"it carries the token {name}")
        if _TOKEN.fullmatch(_joined(name)) and not re.search("page|next|contin", name.lower()):
            if command := next((it for key, it in query if key in ("action", "do")), None):
                return Action(command, f"{command}, with the token {name}")
            words = [*_words_of(path.rstrip("/").rpartition("/")[2])[:1], *_words_of(label)[:1]]
            if verb := next(filter(_VERB.fullmatch, words), None):
                return Action(verb, f"{verb}, with the token {name}")
    return None


def _by_label(path: str, query: Query, label: str) -> Action | None:
    *before, name = path.rstrip("/").lower().split("/")
    is_titled = bool(before and _TITLED.fullmatch(before[-1]))
    if is_titled or _is_reference(before) or len(_words_of(_STATIC.sub("", name))) > 2:
        return None
    text = _joined(label.partition(" (")[0])  # As in "Log out (ann)".
    is_title = any(value.lower() == text for _, value in query) or "(" in label.partition(" (")[0]
    signs_out = (_SIGN_OUT.fullmatch(text) or _SIGNS_OUT_OF.fullmatch(label)) and not is_title
    is_verb = (_STRONG.fullmatch(text) or _PHRASE.fullmatch(text)) and not _STATIC.search(name)
    if signs_out or (is_verb and _names_an_id(query)):
        return Action(name, f'its text is "{label}"')
    return None


def _is_reference(segments: list[str]) -> bool:
    return any(map(_REFERENCE.fullmatch, segments))


def _names_an_id(query: Query) -> bool:
    return any(value and _ID_NAME.search(name) for name, value in query)


def _words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def _joined(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
