"""Reading options from a JSON or TOML file."""

import json
import tomllib
from pathlib import Path

from crawlerproj.errors import UsageError
from crawlerproj.inputs import ripperoni
from crawlerproj.inputs.text_files import UNDECODED, read_text


def read_config(path: Path) -> dict[str, object]:
    """The file's options, under the names it gives them and not yet validated."""
    if path.suffix.lower() in (".yaml", ".yml", ".ini"):
        raise UsageError(f"config: {path} should be a JSON or TOML file")
    text = read_text(path, "config")
    if UNDECODED in text:
        line = text.count("\n", 0, text.index(UNDECODED)) + 1
        raise UsageError(f"config: line {line} of {path} is not UTF-8; save the file as UTF-8")
    is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
    try:
        values = json.loads(text, object_pairs_hook=_once_each) if is_json else tomllib.loads(text)
    except ValueError as error:
        syntax = "JSON" if is_json else "TOML"
        advice = r"; write a regex's \ as \\" if "\\" in str(error) else ""
        raise UsageError(f"config: {path} is not valid {syntax}: {error}{advice}") from None
    if not isinstance(values, dict):
        raise UsageError(f'config: {path} should hold an object, such as {{"urls": ["..."]}}')
    return ripperoni.translate(values, path) if ripperoni.is_state(values) else values


def _once_each(pairs: list[tuple[str, object]]) -> dict[str, object]:
    values: dict[str, object] = {}
    for name, value in pairs:
        if name in values:
            raise ValueError(f"{name!r} is given twice")
        values[name] = value
    return values
