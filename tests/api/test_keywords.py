"""The keywords that editors complete."""

import runpy
from pathlib import Path


def test_the_keywords_are_those_of_the_options_model():
    generator = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "generate_options.py"))

    written = generator["KEYWORDS"].read_text(encoding="utf-8")

    assert written == generator["current_keywords"](), "run python docs/generate_options.py"
