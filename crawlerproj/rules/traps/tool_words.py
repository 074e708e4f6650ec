"""The words by which addresses and links name the tools of a web application."""

import re
from typing import NamedTuple

from crawlerproj.records import ViewKind
from crawlerproj.rules.traps.addresses import Address, without_hashes
from crawlerproj.rules.traps.phrases import tokens_of

# Each is matched against a whole name or label, with its separators removed.
_WORDS = {
    ViewKind.FORM: r"""
        (?:ve|wiki|tkt|viewand)?edit(?:form|page|sql|thispage)?|viewsource|(?:user|wp)?(?:log|sign)(?:in|on|up|out|off)
        |register|createaccount|(?:lost|forgot|reset|change)(?:password|pwd|pass)|resendpwd
        |password(?:reset|change)|reply(?:to\w*)?|quote|add|new|create|delete|upload|subscribe
        |posting|report|share|email|sendfriend|writeareview|bearbeiten|anmelden|modifier|editar
    """,
    ViewKind.HISTORY: r"""
        \w{0,8}history|(?:file|short|change|ref)?logs?|revisions|blame|annotate|graph|timeline
        |contributions|recent(?:changes\w*)?|whatlinkshere|backlinks?|finfo|pageinformation
        |versionen|historique|historial
    """,
    ViewKind.DIFF: r"\w{0,8}diff(?:plain|type|s)?|compar(?:e|ison)|patch",
    ViewKind.REVISION: r"oldid|rev(?:ision|id)?|permanentlink",
    ViewKind.SORT: r"""
        (?:\w{0,8}list)?(?:sort|order)(?:by|ing|desc|asc|dir|order|field|key)?|direction
    """,
    ViewKind.FILTER: r"(?:selected)?facets?|filter\w*|refine\w*",
    ViewKind.SEARCH: r"q|query|search\w*|keywords?|sql",
    ViewKind.PRINT: r"print(?:able|view|page|er|version|ableversion)?|useskin|skin|theme|amp",
    ViewKind.EXPORT: r"export\w*|raw\w{0,8}|\w{0,8}plain|json|csv|rss|atom|feeds?|snapshot",
}
_TOOL = re.compile(
    "|".join(f"(?P<{kind.name}>{words})" for kind, words in _WORDS.items()), re.VERBOSE
)
# A parameter whose value says what to do with a page, and one whose value says how to show it.
_COMMANDS = frozenset({"action", "do", "a", "act", "op", "cmd", "task", "veaction"})
_MODES = frozenset({"view", "mode", "tab", "format", "template", "tmpl", "layout", "output"})
_TREES = frozenset({"tree", "blob", "file", "dir", "browse", "browser", "src", "manifest", "refs"})
_CHANGES = frozenset({"commit", "commits", "changeset", "changes"})
_TELLING_NAMES = frozenset({"oldid", "diff", "replytocom"})
# Tools whose pages say little, yet something new each time: dates, sizes and user names.
RECORD_KEEPING = frozenset({ViewKind.FORM, ViewKind.HISTORY, ViewKind.DIFF, ViewKind.REVISION})
OF_CHANGES = frozenset({ViewKind.HISTORY, ViewKind.DIFF})
ARRANGEMENTS = frozenset({ViewKind.SORT, ViewKind.FILTER, ViewKind.SEARCH})  # Of a listing.
_SEPARATORS = str.maketrans("", "", " -_+@[].")
_ENDING = re.compile(r"\.(?:php|aspx?|cgi|jsp|do)$")
_LONGEST_WORD = 24


class Tool(NamedTuple):
    kind: ViewKind
    sign: str  # The part of the address, or the label, that names it.
    in_query: bool = False
    is_command: bool = False  # It tells a script what to do, so it can't be a page's own name.


def tool_in(address: Address, label: str = "") -> Tool | None:
    """The tool that an address or a link's label names, by the most telling word."""
    tools = list(filter(None, map(_tool_of_parameter, address.parameters.items())))
    if tools:
        return max(tools, key=lambda tool: (tool.is_command, tool.kind in RECORD_KEEPING))
    if address.revisions and (words := tree_words_in(address)):
        return Tool(ViewKind.REVISION, words[0])
    # A static file is what it is, whatever it is called. Only a repository shows one's changes.
    is_static = address.bare.endswith((".html", ".htm"))
    for segment in address.segments[: -1 if is_static else None]:
        if segment in ("rev", "revision") and not without_hashes(address.segments[-1]):
            continue  # One change, by its hash, is a page.
        name = _ENDING.sub("", segment).rpartition(":")[2]  # After any namespace.
        if name.endswith((".json", ".csv", ".rss", ".atom")):
            name = name.rpartition(".")[2]
        if (kind := kind_named(name)) and (not is_static or kind in OF_CHANGES):
            return Tool(kind, name.lower())
    kind = None if is_static else kind_named(label)
    return Tool(kind, label.lower()) if kind else None


def tree_words_in(address: Address) -> list[str]:
    """The words in an address by which a repository browser names its files and folders."""
    values = (address.parameters[name] for name in _COMMANDS.intersection(address.parameters))
    return [word for word in (*address.segments, *values) if word in _TREES]


def tab_in(link: Address, page: Address) -> Tool | None:
    """The tool in a link that asks for the changes to the very file that a page shows.

    With anything else after it, the same word names one change, which is a page.
    """
    name = link.segments[-1:]
    if name == page.segments[-1:] and without_hashes("".join(name)):
        for word in _CHANGES.intersection(link.segments[:-1]).difference(page.segments):
            return Tool(ViewKind.HISTORY, word)
    return None


def is_about(link: Address, page: Address) -> bool:
    """Whether a link names the very thing that a page does, and adds only tools and revisions."""
    subject = _subject(page)
    return bool(subject) and _subject(link) == subject


def _subject(address: Address) -> set[str]:
    """The words of its last segment and its parameters, less tools, scripts and hashes."""
    plain = [part for part in address.segments if not kind_named(part.rpartition(":")[2])]
    values = [
        value
        for name, value in address.parameters.items()
        if name not in _COMMANDS | _MODES and not kind_named(name)
    ]
    # A script that takes its subject from the query adds nothing by its own name.
    names = values or [part for part in plain[-1:] if not _ENDING.search(part)]
    return set(tokens_of(" ".join(map(without_hashes, names))))


def kind_named(word: str) -> ViewKind | None:
    match = len(word) <= _LONGEST_WORD and _TOOL.fullmatch(word.lower().translate(_SEPARATORS))
    return ViewKind[str(match.lastgroup)] if match else None


def commands_in(address: Address) -> list[str]:
    """The parameters by which one script gives several kinds of page, with their values."""
    names = (_COMMANDS | _MODES).intersection(address.parameters)
    return [f"{name}={address.parameters[name][:_LONGEST_WORD]}" for name in sorted(names)]


def _tool_of_parameter(parameter: tuple[str, str]) -> Tool | None:
    name, value = parameter
    plain = name.lstrip("@:_")
    if plain in _COMMANDS or plain in _MODES:
        kind = kind_named(value) or (ViewKind.HISTORY if value == "info" else None)
        is_command = plain in _COMMANDS and kind in RECORD_KEEPING
        return Tool(kind, f"{name}={value}", True, is_command) if kind else None
    kind = kind_named(name)
    if kind is ViewKind.SEARCH and "/" in value:  # A script's route to a page.
        return None
    return Tool(kind, name, True, name in _TELLING_NAMES) if kind else None
