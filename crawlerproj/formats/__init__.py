"""The registry of output formats, each of which turns a run's pages into files.

To add one, write a module with a `Format` and list that in `FORMATS`. Then run
docs/generate_options.py. The options import this package, so a format that needs a heavy library
imports it in the function that uses it, and names its `Extra`.
"""

from crawlerproj.formats.base import Format, Pages, with_companions
from crawlerproj.formats.chunks import CHUNKS
from crawlerproj.formats.html import HTML, html_file
from crawlerproj.formats.json import JSON, JSON_LINES
from crawlerproj.formats.links import LINKS
from crawlerproj.formats.llms import LLMS
from crawlerproj.formats.markdown import MARKDOWN
from crawlerproj.formats.md import MD
from crawlerproj.formats.md_names import md_file
from crawlerproj.formats.parquet import PARQUET
from crawlerproj.formats.table import CSV
from crawlerproj.formats.text import TEXT, URLS
from crawlerproj.formats.workbook import XLSX

FORMATS = {
    form.name: form
    for form in (
        JSON,
        JSON_LINES,
        CSV,
        MARKDOWN,
        TEXT,
        HTML,
        URLS,
        PARQUET,
        XLSX,
        LINKS,
        MD,
        CHUNKS,
        LLMS,
    )
}

__all__ = ["FORMATS", "Format", "Pages", "html_file", "md_file", "with_companions"]
