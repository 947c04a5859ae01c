"""Charts as data (`kinds`), the functions that make them from findings, and their renderer."""
