"""Classifies pages on this machine, by their likeness to descriptions of the categories."""

import re
from collections.abc import Callable, Sequence

from crawlerproj.errors import UsageError
from crawlerproj.models.classifier import Categories
from crawlerproj.models.digests import digest_of
from crawlerproj.models.enough import has_enough_text, without_addresses
from crawlerproj.models.subjects import describe
from crawlerproj.models.taxonomy import Taxonomy

_RULES_VERSION = 1  # Raise it with any change to the code that changes a text's categories.
_MARKUP = re.compile(r"[#*_`|>\[\]\\]+|-{2,}")


class LocalClassifier:
    """Raises `UsageError` if the extra or the model is missing."""

    def __init__(self, taxonomy: Taxonomy, announce: Callable[[str], None]) -> None:
        try:
            from crawlerproj.models.embedder import Embedder
            from crawlerproj.models.ranking import Ranking
            from crawlerproj.models.vector_cache import vectors_of
        except ImportError as error:
            raise UsageError(
                f"classify: local needs the classify extra ({error}). "
                "Install it with: pip install 'crawlerproj[classify]'"
            ) from None
        descriptions = describe(taxonomy)
        if not descriptions.subjects:
            raise UsageError("taxonomy: it has no tier-1 subject. Give taxonomy=FILE the whole TSV")
        texts = descriptions.texts()
        self._embedder = Embedder(announce)
        self._ranking = Ranking(descriptions, vectors_of(texts, self._embedder, announce))
        self.identity = digest_of(_RULES_VERSION, self._embedder.identity, taxonomy.digest, texts)

    def classify(self, texts: Sequence[str]) -> list[Categories]:
        """Up to three categories for each text, best first."""
        return [self._categories(text) for text in texts]

    def _categories(self, text: str) -> Categories:
        prose = _MARKUP.sub(" ", without_addresses(text))
        if not has_enough_text(prose):
            return []
        return self._ranking.categories(self._embedder.embed(prose))
