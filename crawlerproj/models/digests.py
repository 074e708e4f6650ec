"""Names what a cached result was made from."""

import hashlib
import json


def digest_of(*parts: object) -> str:
    """The parts are anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
