"""Turns text into vectors with a small ONNX sentence model."""

import os
import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from crawlerproj.errors import UsageError
from crawlerproj.models.model_files import (
    DOWNLOAD_COMMAND,
    REPOSITORY,
    REVISION,
    TOKENIZER,
    WEIGHTS,
    model_file,
)

# ONNX Runtime reports to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

Vectors = NDArray[np.float32]

_PASSAGE_TOKENS = 126  # With its two markers, the length that the model was trained on.
_MOST_PASSAGES = 3
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Embedder:
    identity = f"{REPOSITORY}@{REVISION}/{WEIGHTS} {_MOST_PASSAGES}x{_PASSAGE_TOKENS}"

    def __init__(self, announce: Callable[[str], None]) -> None:
        tokenizer, weights = model_file(TOKENIZER, announce), model_file(WEIGHTS, announce)
        settings = onnxruntime.SessionOptions()
        settings.log_severity_level = 3
        # Threads that spin while they wait would take the crawl's share of the processor.
        settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
            self._session = onnxruntime.InferenceSession(
                weights, settings, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise UsageError(
                f"classify: can't load the model in {tokenizer.parent}: {error} "
                f"Replace it with `{DOWNLOAD_COMMAND} --force-download`"
            ) from None
        self._start, self._end = self._tokenizer.encode("", padding=None).ids

    def tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(
            _LONE_SURROGATE.sub(" ", text), add_special_tokens=False, padding=None, truncation=None
        ).ids

    def embed(self, text: str) -> Vectors:
        """One unit vector, from passages spread evenly over the text.

        A batch holds one text's passages only. The quantised model scales its numbers by batch, so
        texts that shared one would change each other's vectors.
        """
        tokens = self.tokens(text)
        count = max(1, min(_MOST_PASSAGES, -(-len(tokens) // _PASSAGE_TOKENS)))
        length = min(_PASSAGE_TOKENS, -(-len(tokens) // count))
        starts = [len(tokens) * number // count for number in range(count)]
        ids = np.array(
            [[self._start, *tokens[start : start + length], self._end] for start in starts],
            dtype=np.int64,
        )
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        passages = unit(self._session.run(None, inputs)[0].mean(axis=1))
        return unit(passages.mean(axis=0))


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled
