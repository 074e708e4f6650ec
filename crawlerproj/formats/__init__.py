"""Pages in, one file format out."""

from crawlerproj.formats.base import Format, Pages
from crawlerproj.formats.html import HTML, html_file
from crawlerproj.formats.json import JSON, JSON_LINES
from crawlerproj.formats.markdown import MARKDOWN
from crawlerproj.formats.table import CSV
from crawlerproj.formats.text import TEXT, URLS

FORMATS = {form.name: form for form in (JSON, JSON_LINES, CSV, MARKDOWN, TEXT, HTML, URLS)}

__all__ = ["FORMATS", "Format", "Pages", "html_file"]
