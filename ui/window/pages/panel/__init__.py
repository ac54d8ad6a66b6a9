"""Everyone in the practice, as a table."""
