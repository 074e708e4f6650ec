"""A crawl in a child process, and the pipe to whoever takes its pages."""
