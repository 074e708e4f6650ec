"""What the user decides for the server, and no tool can change."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    """The folder of crawls, and the bounds on what a model may ask for."""

    data: Path
    allow_private: bool = False
    max_pages: int = 5000
    max_running: int = 2
