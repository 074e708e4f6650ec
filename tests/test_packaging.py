"""What a wheel holds. An editable install would hide a package that is left out."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    folders = {path.parent.relative_to(ROOT) for path in ROOT.glob("crawlerproj/**/*.py")}

    assert {".".join(it.parts) for it in folders} | {*listed["package-dir"]} == {
        *listed["packages"]
    }
