"""The errors that are reported to clients, each with its HTTP status and API code."""

from collections.abc import Iterable
from typing import Any, NamedTuple

_MAX_ISSUES = 50
_RETRY_AFTER = 30
# All that a client learns of an internal error, whose message may name the server's files.
SERVICE_FAILED = "The service failed. Its log says why."


class Issue(NamedTuple):
    """One validation problem in a request."""

    path: str  # The parameter, such as `urls.3`.
    message: str


class ApiError(Exception):
    """An error to report to the client. Each front end renders it in its own format."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        details: dict[str, Any] | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.message = status, code, message
        self.details, self.headers = details or {}, headers or {}


def invalid(issues: Iterable[Issue]) -> ApiError:
    listed = list(issues)[:_MAX_ISSUES]
    first = f"{listed[0].path}: {listed[0].message}".removeprefix(": ")
    more = f" (and {len(listed) - 1} more)" if len(listed) > 1 else ""
    details = {"issues": [issue._asdict() for issue in listed]}
    return ApiError(400, "VALIDATION_ERROR", first + more, details)


def invalid_value(path: str, message: str) -> ApiError:
    return invalid([Issue(path, message)])


def not_found(what: str) -> ApiError:
    """Builds a 404. Another workspace's records get it too, so their existence is not revealed."""
    return ApiError(404, "NOT_FOUND", f"There is no such {what}.")


def forbidden(message: str, **details: Any) -> ApiError:
    return ApiError(403, "FORBIDDEN", message, details)


def unavailable(feature: str, message: str) -> ApiError:
    return ApiError(403, "PLAN_FEATURE_NOT_AVAILABLE", message, {"feature": feature})


def conflict(message: str, **details: Any) -> ApiError:
    return ApiError(409, "CONFLICT", message, details)


def expired() -> ApiError:
    return ApiError(410, "RESULTS_EXPIRED", "This job's results were deleted when they expired.")


def too_many(active: int, limit: int, what: str) -> ApiError:
    return ApiError(
        429,
        "CONCURRENCY_LIMIT_EXCEEDED",
        f"The workspace has {active} unfinished {what}, and may have {limit}. Wait for one to end.",
        {"active_crawler_jobs": active, "limit": limit},
        {"Retry-After": str(_RETRY_AFTER)},
    )
