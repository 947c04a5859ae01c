"""What can be wrong with a table's columns and rows: leaks, duplicates, IDs."""
