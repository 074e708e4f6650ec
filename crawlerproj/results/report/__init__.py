"""Reports of a run: on the console, as data and as a page."""
