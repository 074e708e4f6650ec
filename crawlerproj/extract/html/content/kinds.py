"""What a page declares itself to be."""

import re
from enum import Enum, auto

from turbohtml import Document

_MANUAL_GENERATOR = re.compile(
    r"docutils|sphinx|docbook|publican|javadoc|rustdoc|mkdocs|asciidoctor|antora|makeinfo|texi2",
    re.I,
)
_DISCUSSION_TYPE = re.compile(r"DiscussionForumPosting|QAPage")
_ARTICLE_TYPE = re.compile(r"[\"/](?:NewsArticle|BlogPosting|Recipe)\b")
_PRODUCT_TYPE = re.compile(r"[\"/]Product\b")


class Kind(Enum):
    MANUAL = auto()
    DISCUSSION = auto()
    PRODUCT = auto()
    ARTICLE = auto()
    OTHER = auto()


def kind_of(document: Document) -> Kind:
    """Reads which kind of page a document declares. Call it before scripts are removed."""
    sells = False
    types = []
    for element in document.iter_elements(("meta", "script")):
        if element.tag == "script":
            if element.attr("type") == "application/ld+json":
                types.append(element.text)
            elif (element.attr("src") or "").endswith("_static/doctools.js"):
                return Kind.MANUAL  # Sphinx names no generator under an older Docutils.
        elif element.attr("name") == "generator":
            if _MANUAL_GENERATOR.search(element.attr("content") or ""):
                return Kind.MANUAL
        elif element.attr("property") == "og:type":
            sells = (element.attr("content") or "").endswith(("product", "product.item"))
    types += (element.attr("itemtype") or "" for element in document.select("[itemtype]"))
    declared = " ".join(types)
    if _DISCUSSION_TYPE.search(declared):
        return Kind.DISCUSSION
    # A listing declares a product for each of its items.
    one_product = 0 < len(_PRODUCT_TYPE.findall(declared)) <= 2 and "ItemList" not in declared
    if sells or one_product:
        return Kind.PRODUCT
    return Kind.ARTICLE if _ARTICLE_TYPE.search(declared) else Kind.OTHER
