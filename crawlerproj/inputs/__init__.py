"""What users type and save, turned into options and seeds."""
