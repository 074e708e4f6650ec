"""A PostgreSQL server of a benchmark's own, with its default settings."""

import contextlib
import runpy
import sys
from pathlib import Path
from typing import Any

_SUPPORT = Path(__file__).resolve().parents[1] / "tests/support/postgres.py"


def own_postgres() -> contextlib.closing[Any]:
    support = runpy.run_path(str(_SUPPORT))
    programs = support["find_postgres"]() or sys.exit("PostgreSQL's server is not installed.")
    return contextlib.closing(support["Postgres"](programs, durable=True))
