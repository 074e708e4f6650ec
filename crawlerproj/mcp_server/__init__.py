"""The Model Context Protocol server, through which an agent scrapes, crawls and searches."""
