"""A document's Markdown as HTML, in which links are found and selectors match."""

import html
import re

from markdown_it import MarkdownIt

from crawlerproj.document_types import MARKDOWN, PLAIN

_BARE_URL = re.compile(r"""(https?://[^\s<>"]*[^\s<>"'.,;:!?)\]])""")
_WRITTEN_TAGS = re.compile(r"&lt;(br|/?su[bp])&gt;|&lt;a id=&quot;[^&]*&quot;&gt;&lt;/a&gt;")


def html_of(markdown: str, media_type: str) -> str:
    if media_type == PLAIN:
        parts = map(html.escape, _BARE_URL.split(markdown))
        linked = (f'<a href="{it}">{it}</a>' if at % 2 else it for at, it in enumerate(parts))
        return f"<pre>{''.join(linked)}</pre>"
    # In a converted file, `<name>` is text, but for the few tags that the converters write.
    parser = MarkdownIt("commonmark", {"html": media_type == MARKDOWN})
    rendered: str = parser.enable(["table", "strikethrough"]).render(markdown)
    if media_type == MARKDOWN:
        return rendered
    return _WRITTEN_TAGS.sub(lambda tag: f"<{tag[1]}>" if tag[1] else "", rendered)
