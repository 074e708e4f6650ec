"""What the pipeline needs of a classifier, and the text that it is given."""

from typing import Any, Protocol

from crawlerproj.records import Page

MOST_CHARACTERS = 8000

Categories = list[dict[str, Any]]


class Classifier(Protocol):
    identity: str  # Changes whenever the same text might get other categories.

    async def classify(self, text: str) -> Categories:
        """At most three, best first. May raise `ModelFailure`."""


def text_of(page: Page) -> str:
    """The title, then `texts` or else the content."""
    content = "\n\n".join(page["texts"]) if page.get("texts") else page["markdown"]
    return f"{page['title']}\n{content[:MOST_CHARACTERS]}"
