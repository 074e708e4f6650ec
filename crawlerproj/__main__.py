"""`python -m crawlerproj`."""

import sys

from crawlerproj.cli.main import main

if __name__ == "__main__":  # The service's worker processes import this file again.
    sys.exit(main())
