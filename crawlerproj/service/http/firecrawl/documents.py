"""Converts a crawled page to a Firecrawl document."""

import asyncio
import itertools
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Self

import anyio
import anyio.to_process
import orjson

from crawlerproj.document_types import HTML
from crawlerproj.extract import ExtractOptions
from crawlerproj.extract.html import stored
from crawlerproj.records import Body, Page
from crawlerproj.rules.media import charset
from crawlerproj.service.http.firecrawl.requests import ScrapeOptions
from crawlerproj.service.results.reader import Results, credits_of
from crawlerproj.store.settled import Row

Document = dict[str, Any]

_META_NAMES = {
    "keywords": "keywords",
    "robots": "robots",
    "ogTitle": "og:title",
    "ogDescription": "og:description",
    "ogUrl": "og:url",
    "ogImage": "og:image",
    "ogLocale": "og:locale",
    "ogSiteName": "og:site_name",
    "publishedTime": "article:published_time",
    "modifiedTime": "article:modified_time",
}
# Rules for `extract`, so that the crawl finds these while it has the page parsed.
META_TAGS: dict[str, object] = {
    key: f'meta:is([name="{name}" i], [property="{name}" i])::attr(content)'
    for key, name in _META_NAMES.items()
} | {"favicon": "link[rel~=icon i]::attr(href)"}
IMAGES: dict[str, object] = {"images": ["img::attr(src)"]}

_MAX_SPELLINGS = 1000  # They are read with the job each time.
_CONVERSION_TIMEOUT = 20
_WORKERS = 2
_worker_slots = asyncio.Semaphore(_WORKERS)


@dataclass(frozen=True)
class DocumentOptions:
    """The formats and content filters that a client wants for each document.

    They are stored in `Job.firecrawl`, so the field names are part of the database's format.
    """

    formats: list[str]
    full: bool
    include_tags: list[str]
    exclude_tags: list[str]
    spellings: dict[str, str] = field(default_factory=dict)  # Seeds as given, by normalised URL.
    with_twins: bool = True  # Whether pages with duplicate content are included.

    @classmethod
    def of(cls, options: ScrapeOptions, spellings: dict[str, str], with_twins: bool = True) -> Self:
        formats = list(dict.fromkeys(options.formats or ["markdown"]))
        some = dict(itertools.islice(spellings.items(), _MAX_SPELLINGS))
        tags = options.include_tags, options.exclude_tags
        return cls(formats, not options.only_main_content, *tags, some, with_twins)

    @property
    def from_body(self) -> list[str]:
        """The requested formats that a page's record lacks, which are made from its body."""
        lacking = ("html", "rawHtml", *["markdown"] * bool(self.exclude_tags))
        return [name for name in self.formats if name in lacking]

    def source_of(self, row: Row) -> str:
        return self.spellings.get(row.requested_url, row.requested_url)


class DraftDocument(NamedTuple):
    """A document that still lacks the formats to be made from its body."""

    document: Document
    body: Body | None
    is_file: bool = False  # Such as a PDF. Its body here is its Markdown.

    def size(self, doc_options: DocumentOptions) -> int:
        to_come = len(self.body.data) * len(doc_options.from_body) if self.body else 0
        return len(orjson.dumps(self.document)) + to_come


def draft_of(
    results: Results, row: Row, record: Page, doc_options: DocumentOptions
) -> DraftDocument:
    """Builds a page's draft document from its record, which is empty if it has none. Blocks."""
    found, media_type = record.get("extract", {}), record.get("media_type", HTML)
    metadata = {
        "title": record.get("title"),
        "description": record.get("description"),
        "language": record.get("language"),
        **{key: found.get(key) for key in META_TAGS},
        "sourceURL": doc_options.source_of(row),
        "url": row.url,
        "statusCode": row.fate.status,
        "contentType": record.get("media_type"),
        "numPages": len(record.get("page_offsets", ())) or None,
        "creditsUsed": credits_of(row),
    }
    images = (url for url in found.get("images", ()) if url.startswith(("http://", "https://")))
    from_record = {
        "markdown": record.get("markdown", ""),
        "links": [link["url"] for link in record.get("links", ())],
        "images": list(dict.fromkeys(images)),
    }
    lacking = doc_options.from_body
    document: Document = {
        name: "" if name in lacking else from_record[name] for name in doc_options.formats
    }
    document["metadata"] = {key: value for key, value in metadata.items() if value is not None}
    if lacking and media_type != HTML:
        return DraftDocument(document, Body(record["markdown"].encode(), media_type), is_file=True)
    return DraftDocument(document, results.settled.body_of(row) if lacking and record else None)


async def complete_document(draft: DraftDocument, doc_options: DocumentOptions) -> Document:
    """Fills in the formats of a draft that are made from the page's body.

    It parses in another process: a thread could hold the interpreter, and can't be stopped.
    """
    document, body, is_file = draft
    if body is None:
        return document
    url, encoding = document["metadata"]["url"], charset(body.content_type)
    extract_options = ExtractOptions(full=doc_options.full, select=doc_options.include_tags)
    content = partial(
        stored.content_of, body.data, url, encoding, extract_options, doc_options.exclude_tags
    )
    converters = {
        "rawHtml": partial(stored.source_of, body.data, encoding),
        "html": partial(content, as_html=True),
        "markdown": partial(content, as_html=False),
    }
    if is_file:
        from crawlerproj.extract.documents.markup import html_of

        markdown = body.data.decode()
        converters = dict.fromkeys(converters, partial(html_of, markdown, body.content_type))
        converters["markdown"] = partial(str, markdown)
    for name in doc_options.from_body:
        try:
            async with _worker_slots:
                with anyio.fail_after(_CONVERSION_TIMEOUT):
                    document[name] = await anyio.to_process.run_sync(
                        converters[name], cancellable=True
                    )
        except Exception as error:  # Whatever one page does, the others are still given.
            document["warning"] = f"The page's {name} could not be made: {type(error).__name__}."
    return document
