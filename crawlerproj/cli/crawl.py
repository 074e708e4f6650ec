"""`crawlerproj crawl`."""

import contextlib
import gc
from collections.abc import Mapping

from crawlerproj.cli.console import console


def crawl(arguments: Mapping[str, object], *, verbose: bool) -> int:
    # Imports make many objects and no garbage, and a page's objects are freed by their counts.
    gc.disable()
    from crawlerproj.engine.launch import run_here
    from crawlerproj.engine.progress import DISPLAY

    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()

    with console(verbose=verbose) as display:
        settings = {
            "LOG_INSTALL_ROOT_HANDLER": False,
            "CRAWLERPROJ_LOG_SUMMARY": False,
            "CRAWLERPROJ_REPLAY": False,  # No feed or foreign pipeline is there to see the pages.
            DISPLAY: display,
        }
        run = run_here(arguments, settings)
    if run is None:
        return 130
    with contextlib.suppress(OSError):  # As after `| head`. The report has it all.
        print(run.summary, flush=True)
    return run.exit_status
