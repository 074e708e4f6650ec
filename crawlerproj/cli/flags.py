"""Command-line flags, generated from the options model."""

import argparse
from collections.abc import Iterable
from typing import Any, get_args

from crawlerproj.errors import UsageError
from crawlerproj.inputs.suggestions import did_you_mean
from crawlerproj.option_types.strings import Spelling, quoted
from crawlerproj.options import DECLARATIONS, Group, Options

_POSITIONAL = "positional_urls"
_BOOLEAN_WORDS = {"true": True, "false": False}


def add_option_flags(parser: argparse.ArgumentParser) -> None:
    """Adds the seeds as positional arguments, `--config`, and a flag for each option."""
    # A new option would make an abbreviation in somebody's script ambiguous.
    parser.allow_abbrev = False
    parser.add_argument(
        _POSITIONAL, nargs="*", default=[], metavar="URL", help="Where the crawl starts."
    )
    parser.add_argument(
        "--config",
        default=argparse.SUPPRESS,
        metavar="FILE",
        help="A JSON or TOML file of options, or Ripperoni's state.json. Flags win over it.",
    )
    groups = {title: parser.add_argument_group(title) for title in get_args(Group)}
    for name, declaration in DECLARATIONS.items():
        group = groups[declaration.group]
        common: dict[str, Any] = {"dest": name, "default": argparse.SUPPRESS}
        if not _is_switch(name):
            action = "append" if _spelling(name) else "store"
            group.add_argument(
                *flags_of(name),
                action=action,
                metavar=declaration.metavar,
                help=_help(name),
                **common,
            )
            continue
        group.add_argument(
            *flags_of(name), action=argparse.BooleanOptionalAction, help=_help(name), **common
        )
        # Flags in their own right, since an optional value would swallow the URL after a switch.
        for word, value in _BOOLEAN_WORDS.items():
            group.add_argument(
                f"{_flag(name)}={word}",
                action="store_const",
                const=value,
                help=argparse.SUPPRESS,
                **common,
            )


def given_options(namespace: argparse.Namespace) -> dict[str, object]:
    """Only the options that were typed, ready for `load_options`. Raises `UsageError`."""
    typed = vars(namespace)
    given = {name: typed[name] for name in (*DECLARATIONS, "config") if name in typed}
    if positional := typed.get(_POSITIONAL):
        if word := next((url for url in positional if url.lower() in _BOOLEAN_WORDS), None):
            raise UsageError(f"'{word}' is not a URL; a switch is written like --no-robots")
        given["urls"] = [*positional, *given.get("urls", [])]
    for name in given.keys() & DECLARATIONS.keys():
        if spelling := _spelling(name):
            given[name] = _joined(name, spelling, given[name])
    return given


def reject_unknown(extra: list[str], other_flags: Iterable[str] = ()) -> None:
    """Raises `UsageError` if parsing left anything over. `other_flags` are the command's own."""
    if not extra:
        return
    flag = next((argument for argument in extra if argument.startswith("-")), None)
    if flag is None:
        raise UsageError(f"unexpected argument {quoted(extra[0])}")
    # The value may be a secret.
    flag = flag.partition("=")[0].split(" ")[0]
    valid = [known for name in DECLARATIONS for known in flags_of(name)]
    negations = [_flag(f"no_{name}") for name in DECLARATIONS if _is_switch(name)]
    nearest = did_you_mean(flag, [*valid, *negations, "--config", *other_flags])
    raise UsageError(f"unknown option {flag}{nearest}")


def flags_of(name: str) -> list[str]:
    """An option's short flag, its own, and those of its aliases."""
    declaration = DECLARATIONS[name]
    short = [declaration.short] if declaration.short else []
    return [*short, *map(_flag, (name, *declaration.aliases))]


def default_of(name: str) -> str:
    """An option's default as people read it, in Markdown. Empty if there is nothing to say."""
    if words := DECLARATIONS[name].unset:
        return words
    default = Options.model_fields[name].default
    if isinstance(default, bool):
        return str(default).lower()
    if isinstance(default, int | float):
        return f"{default:g}"
    if not default:
        return ""
    return f"`{','.join(default) if isinstance(default, list) else default}`"


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _is_switch(name: str) -> bool:
    annotation = Options.model_fields[name].annotation
    return annotation is bool or bool in get_args(annotation)


def _spelling(name: str) -> Spelling | None:
    metadata = Options.model_fields[name].metadata
    return next((item for item in metadata if isinstance(item, Spelling)), None)


def _help(name: str) -> str:
    sentences = [DECLARATIONS[name].description]
    if _spelling(name):
        sentences.append("Repeatable.")
    if default := default_of(name):
        sentences.append(f"Default: {default}.")
    return " ".join(sentences).replace("`", "").replace("%", "%%")


def _joined(name: str, spelling: Spelling, texts: list[str]) -> object:
    """The one list or map that the repeats of a flag add up to."""
    try:
        parts: list[Any] = [spelling.read(text) for text in texts]
    except ValueError as error:
        raise UsageError(f"{name}: {error}") from None
    if all(isinstance(part, list) for part in parts):
        return [item for part in parts for item in part]
    if all(isinstance(part, dict) for part in parts):
        return {key: value for part in parts for key, value in part.items()}
    if any(isinstance(part, dict) for part in parts):
        raise UsageError(f"{name}: give either one value or a map, not both")
    return parts[-1]
