"""The settings module of the egg that `scrapyd-deploy` builds.

Scrapyd puts an egg last on the path, so a copy of crawlerproj that is installed beside it would
run in place of whatever was deployed. No installed copy has this module, which reverses that.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

from crawlerproj.settings import *  # noqa: F403
