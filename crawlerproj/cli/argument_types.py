"""Types of the servers' flags."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from crawlerproj.option_types.strings import expanded_path

N = TypeVar("N", int, float)


def folder(text: str) -> Path:
    try:
        return expanded_path(Path(text)).absolute()
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def positive(kind: Callable[[str], N]) -> Callable[[str], N]:
    def number(text: str) -> N:
        if not 0 < (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError("should be above 0")
        return value

    return number
