"""The service: a queue of crawls behind a REST API, Firecrawl's API and a dashboard."""
