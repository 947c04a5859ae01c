"""Results as files: the report, the tables, the script and the scored rows."""
