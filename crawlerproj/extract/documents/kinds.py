"""Recognises a document by its first bytes, its header and its URL."""

import codecs
import re

from turbohtml.detect import detect

from crawlerproj import document_types as types
from crawlerproj.content_types import charset, media_type
from crawlerproj.extract.model import SNIFFED_BYTES

OFFICE = "office"  # Which of the office formats or EPUB it is, only the whole file tells.

_ZIP = b"PK\x03\x04"
_ZIPPED_TYPE = re.compile("openxml|opendocument|epub")
_OFFICE_START = re.compile(
    rb"\xd0\xcf\x11\xe0|\{\\rtf|PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|docProps/|customXml/"
    rb"|META-INF/container|OEBPS/|Configurations2/"
    rb"|word/|xl/|ppt/|mimetype.*?application/(?:epub|vnd\.oasis\.opendocument\.[tps]))",
    re.DOTALL,
)
# JSON, markup, a script, or a sitemap's list of URLs.
_FOR_MACHINES = re.compile(r"""\s*(?:\{|\[\s*[\[{"\]]|<[?!a-zA-Z]|#!)""")
_URL_LIST = re.compile(r"\s*(?:https?://\S+\s+)*https?://\S+\s*\S{0,7}")
_WESTERN_SIGNS = "£€©®°•…“”—\u2013\u2018\u2019\xa0".encode("cp1252")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")


def kind_of(content_type: str, start: bytes, url: str) -> str | None:
    """`OFFICE`, or the media type of a PDF or a text. None if the file is no document."""
    name, start = media_type(content_type), start[:SNIFFED_BYTES]
    if not (types.names_document(name) or types.is_vague(name)):
        return None
    if start.lstrip(codecs.BOM_UTF8 + b" \t\r\n").startswith(b"%PDF-"):
        return types.PDF
    is_named = types.names_document(name) or types.extension_of(url) in types.BY_EXTENSION
    if _OFFICE_START.match(start) or (is_named and start.startswith(_ZIP)):
        return OFFICE
    if types.extension_of(url) == "pdf" and b"%PDF-" in start:
        return types.PDF  # Readers allow for what a script printed before it.
    # Damaged ones, which are losses. The older office types are also given to CSV and HTML.
    if name.endswith("pdf"):
        return types.PDF
    if _ZIPPED_TYPE.search(name):
        return OFFICE
    return _text_kind(name, decoded(start, content_type), url)


def decoded(data: bytes, content_type: str) -> str:
    """A text file's characters, by its byte order mark or header, else UTF-8 or the likeliest."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    declared = None if data.startswith(codecs.BOM_UTF8) else charset(content_type)
    try:
        return data.decode(declared or "utf-8-sig", "replace" if declared else "strict")
    except LookupError:
        return decoded(data, "")
    except UnicodeError:
        text = data.decode("utf-8-sig", "replace")
        is_utf8 = 2 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore"))
        return text if is_utf8 else data.decode(_likeliest_codec(data), "replace")


def _likeliest_codec(data: bytes) -> str:
    # The detector takes an English text's pound sign for a Polish letter.
    is_english = data.translate(None, _WESTERN_SIGNS).isascii()
    return "cp1252" if is_english else detect(data).codec or "cp1252"


def _text_kind(name: str, start: str, url: str) -> str | None:
    extension, file = types.extension_of(url), types.file_name(url).lower()
    if not start or file == "robots.txt" or _CONTROLS.search(start) or _URL_LIST.fullmatch(start):
        return None
    if name.endswith("markdown") or extension == "md" or re.fullmatch(r"llms.*\.txt", file):
        return types.MARKDOWN
    is_prose = name == types.PLAIN and not extension and not _FOR_MACHINES.match(start)
    return types.PLAIN if is_prose or extension == "txt" else None
