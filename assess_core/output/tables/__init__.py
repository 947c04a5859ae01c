"""The tables of a result. Each is built once, and is then read as words or as cells."""
