"""Finds the embedding model in the Hugging Face cache, and downloads it if it isn't there."""

from collections.abc import Callable
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils.logging import disable_propagation

from crawlerproj.errors import UsageError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
WEIGHTS = "onnx/model_quantized.onnx"
DOWNLOAD_COMMAND = f"hf download {REPOSITORY} {TOKENIZER} {WEIGHTS} --revision {REVISION}"


def model_file(name: str, announce: Callable[[str], None]) -> Path:
    """Makes no request for a file that is already here."""
    cached = try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
    if isinstance(cached, str):
        return Path(cached)
    announce(f"Downloading {name} of {REPOSITORY}, once. The model is 24 MB in all.")
    disable_propagation()  # The client prints its own warnings, which our log would repeat.
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # The hub's client passes on those of its HTTP library too.
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise UsageError(
            f"classify: can't download the model {REPOSITORY}: {cause}. Go online for one run, "
            f"set HF_ENDPOINT to a mirror, or set HF_HUB_CACHE to a copy of the cache that "
            f"`{DOWNLOAD_COMMAND}` fills"
        ) from None
