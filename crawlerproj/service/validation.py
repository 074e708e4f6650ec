"""Turns Pydantic's errors into API issues. No value is quoted, because one may be a secret."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from crawlerproj.service.errors import Issue, invalid
from crawlerproj.service.jobs.requests import OPERATOR_OPTIONS

M = TypeVar("M", bound=BaseModel)

_MAX_PATH_LENGTH = 200


def parse_model(model: type[M], values: object) -> M:
    """Validates `values` as an instance of `model`. Raises `ApiError`."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise invalid(issues_of(error.errors())) from None


def issues_of(errors: Iterable[Mapping[str, Any]], *, has_source: bool = False) -> Iterable[Issue]:
    """Converts Pydantic errors to issues.

    Set `has_source` for FastAPI's errors, whose location starts with `body`, `query` or the like.
    """
    for error in errors:
        steps = [str(step) for step in error["loc"][has_source:]]
        message = str(error["msg"]).removeprefix("Value error, ")
        if error["type"] == "json_invalid":
            steps, message = [], f"The body is not valid JSON: {error['ctx']['error']}"
        elif error["type"] == "extra_forbidden":
            is_operator_option = steps[-1] in OPERATOR_OPTIONS
            message = "belongs to the operator" if is_operator_option else "is not a parameter here"
        elif not steps:
            message = "The body should be a JSON object, sent as application/json."
        yield Issue(".".join(steps)[:_MAX_PATH_LENGTH], message)
