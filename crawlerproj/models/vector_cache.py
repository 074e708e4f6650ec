"""Keeps the descriptions' vectors on disk, since making them takes seconds."""

import io
from collections.abc import Callable

import numpy as np

from crawlerproj.models.digests import digest_of
from crawlerproj.models.embedder import Embedder, Vectors
from crawlerproj.models.user_cache import cache_path, keep


def vectors_of(
    texts: list[str], embedder: Embedder, announce: Callable[[str], None]
) -> dict[str, Vectors]:
    path = cache_path(f"categories-{digest_of(embedder.identity, texts)}.npy")
    try:
        return dict(zip(texts, np.load(path), strict=True))
    except (OSError, ValueError, EOFError):
        announce("Preparing the categories for the model, once.")
    vectors = np.stack([embedder.embed(text) for text in texts])
    content = io.BytesIO()
    np.save(content, vectors)
    keep(path, content.getvalue())
    return dict(zip(texts, vectors, strict=True))
