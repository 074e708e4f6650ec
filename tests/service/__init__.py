"""The service, tested as a running process."""
