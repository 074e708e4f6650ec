"""`crawlerproj crawl`."""

import contextlib
import gc
import sys
from collections.abc import Mapping

from crawlerproj.cli.console import console
from crawlerproj.engine.startup import importing


def crawl(arguments: Mapping[str, object], *, verbose: bool, stream: bool = False) -> int:
    with importing():
        from crawlerproj.cli.stream import StandardOutput
        from crawlerproj.engine.ipc.streaming import settings_for
        from crawlerproj.engine.progress import DISPLAY
        from crawlerproj.engine.scrapy.launch import run_here

    output = StandardOutput() if stream else None
    with console(verbose=verbose, live=not (stream and sys.stdout.isatty())) as display:
        settings = {
            "LOG_INSTALL_ROOT_HANDLER": False,
            "CRAWLERPROJ_LOG_SUMMARY": False,
            "CRAWLERPROJ_REPLAY": False,  # No feed or foreign pipeline is there to see the pages.
            DISPLAY: display,
            **(settings_for(output) if output else {}),
        }
        run = run_here(arguments, settings)
    if output:
        output.close()
    if run is None:
        return 130
    if output and output.left and run.summary and not run.summary.error:
        return 0  # The reader has all that it wanted, which must not fail under `pipefail`.
    with contextlib.suppress(OSError):  # As after `| head`. The report has it all.
        print(run.summary_text, file=sys.stderr if stream else sys.stdout, flush=True)
    gc.freeze()  # Or Python would search all objects for garbage, several times, as it exits.
    return run.exit_status
