"""Jobs: validating a request, queueing it, running its crawl and deleting it when it expires."""
