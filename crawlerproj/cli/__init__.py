"""The `crawlerproj` command."""
