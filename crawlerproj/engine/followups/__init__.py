"""What is asked for after the last page: files to save, and links to other sites."""
