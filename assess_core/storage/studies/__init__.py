"""The study file. docs/study-format.md describes it."""
