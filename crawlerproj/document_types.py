"""The media types that `documents` collects, and what a header and a URL say of a file's type."""

import re
from importlib.util import find_spec

from crawlerproj.urls import split

HTML, PDF, MARKDOWN, PLAIN = "text/html", "application/pdf", "text/markdown", "text/plain"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN = "application/vnd.oasis.opendocument"
BY_EXTENSION = {
    "pdf": PDF,
    "doc": "application/msword",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "ppt": "application/vnd.ms-powerpoint",
    "pptx": f"{_OFFICE}.presentationml.presentation",
    "xls": "application/vnd.ms-excel",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "odt": f"{_OPEN}.text",
    "odp": f"{_OPEN}.presentation",
    "ods": f"{_OPEN}.spreadsheet",
    "rtf": "application/rtf",
    "epub": "application/epub+zip",
    "md": MARKDOWN,
    "txt": PLAIN,
}
EXTENSIONS = {name: extension for extension, name in BY_EXTENSION.items()}
TEXT_TYPES = (MARKDOWN, PLAIN)
INSTALL_COMMAND = "pip install 'crawlerproj[documents]'"

_VARIANTS = r"application/(x-pdf|vnd\.(ms-(word|excel|powerpoint)|openxml))|text/(rtf|x-markdown)"
_VAGUE = r"|text/(plain|html)|.*/(x-)?(octet-stream|(force-)?download|binary|zip(-compressed)?)"
_SCRIPTS = ("php", "asp", "aspx", "ashx", "jsp", "cgi", "cfm", "do", "action")
_SPELLINGS = {"markdown": "md", "text": "txt", "rst": "txt"} | dict.fromkeys(_SCRIPTS, "")


def is_installed() -> bool:
    """Whether the extra `documents` is."""
    return all(map(find_spec, ("anydoc", "liteparse", "markdown_it")))


def names_document(name: str) -> bool:
    """Whether a media type is a document's. `text/plain` may as well be source code or a log."""
    return name != PLAIN and bool(name in EXTENSIONS or re.match(_VARIANTS, name))


def is_vague(name: str) -> bool:
    """Whether servers send files of any kind under a media type."""
    return bool(re.fullmatch(_VAGUE, name))


def file_name(url: str) -> str:
    return split(url)[2].partition("?")[0].rpartition("/")[2]


def extension_of(url: str) -> str:
    """The usual spelling of a URL's extension. Empty if it has none, or a script's."""
    found = re.search(r"\.([a-z][a-z0-9+]{0,9})$", file_name(url).lower())
    return _SPELLINGS.get(found[1], found[1]) if found else ""


def may_be_document(name: str, url: str) -> bool:
    """Whether a file that was left unread may be a document, by its media type and URL."""
    return names_document(name) or (is_vague(name) and extension_of(url) in ("", *BY_EXTENSION))
