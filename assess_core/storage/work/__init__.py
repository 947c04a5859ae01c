"""The dashboard's kept work. docs/work-format.md describes it."""
