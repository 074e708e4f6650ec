"""Item pipelines: the store, and one for each format."""
