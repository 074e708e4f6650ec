"""Writes links.csv for a small and a large generated site: memory should stay flat."""

import argparse
import sys
import tempfile
from pathlib import Path

from generated_site import GeneratedSite
from measure import Cost, crawlerproj_command, measure
from scale import MEMORY_BAR, within_bar
from server import serving


def export_links(pages: int) -> Cost:
    with serving(GeneratedSite(pages)) as origin, tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        measure([*crawlerproj_command(origin + "/", out, 16), "--formats", "urls"], Path(folder))
        export = [sys.executable, "-m", "crawlerproj", "export", str(out), "--formats", "links"]
        cost = measure(export, Path(folder))
        with (out / "links.csv").open("rb") as lines:
            rows = sum(1 for _ in lines) - 1
    print(f"{pages:,} pages, {rows:,} links: {cost.seconds:.1f} s, {cost.peak_mib:.0f} MiB")
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=10_000, help="pages (default: %(default)s)")
    parser.add_argument("--large", type=int, default=100_000, help="pages (default: %(default)s)")
    arguments = parser.parse_args()
    small, large = export_links(arguments.small), export_links(arguments.large)
    return 0 if within_bar("Peak memory", large.peak_mib / small.peak_mib, MEMORY_BAR) else 1


if __name__ == "__main__":
    sys.exit(main())
