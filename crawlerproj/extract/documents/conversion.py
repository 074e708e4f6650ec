"""Converts a document to Markdown. It runs native code, so only the document process calls it."""

from itertools import accumulate
from typing import NamedTuple

from crawlerproj import document_types as types
from crawlerproj.content_types import media_type
from crawlerproj.extract.documents.kinds import OFFICE, decoded, kind_of
from crawlerproj.extract.model import UnreadableDocument
from crawlerproj.records import Body

_ENCRYPTED = "it is encrypted, and needs a password"


class Converted(NamedTuple):
    media_type: str
    markdown: str
    page_offsets: list[int] | None = None
    title: str = ""  # From the file's metadata.


def convert(body: Body, url: str) -> Converted | None:
    """None if the file turns out to be no document, as an installer in Word's container is."""
    kind = kind_of(body.content_type, body.data, url)
    if kind == types.PDF:
        return _pdf(body.data)
    if kind == OFFICE:
        return _office(body, url)
    return Converted(kind, decoded(body.data, body.content_type)) if kind else None


def _pdf(data: bytes) -> Converted:
    from liteparse import ParseError

    from crawlerproj.extract.documents.pdf import read_pdf

    try:
        texts, title = read_pdf(data)
    except ParseError as error:
        is_locked = "password" in str(error).lower()
        raise UnreadableDocument(_ENCRYPTED if is_locked else f"it is damaged: {error}") from None
    pages = [text and f"{text}\n\n" for text in texts]
    markdown = "".join(pages).rstrip()
    starts = accumulate(map(len, pages[:-1]), initial=0)
    return Converted(types.PDF, markdown, [min(start, len(markdown)) for start in starts], title)


def _office(body: Body, url: str) -> Converted | None:
    import anydoc

    form = anydoc.format_from_bytes(body.data)
    is_named = types.may_be_document(media_type(body.content_type), url)
    if form is None and not is_named:
        return None
    # An encrypted file of today's formats is wrapped in the container of the older ones.
    if form is None and "EncryptedPackage".encode("utf-16-le") in body.data:
        raise UnreadableDocument(_ENCRYPTED)
    try:
        markdown = anydoc.to_markdown_bytes(body.data, form, ocr="reject")
    except anydoc.EncryptedError:
        raise UnreadableDocument(_ENCRYPTED) from None
    except anydoc.ResourceLimitError as error:
        raise UnreadableDocument(f"it unpacks to too much: {error}") from None
    except anydoc.ConvertError as error:
        raise UnreadableDocument(f"it is damaged: {error}") from None
    is_old_workbook = form == "xlsx" and not body.data.startswith(b"PK")
    return Converted(types.BY_EXTENSION["xls" if is_old_workbook else str(form)], markdown.strip())
