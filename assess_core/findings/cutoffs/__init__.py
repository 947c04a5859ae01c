"""The cut-offs in force, and the scores at other cut-offs."""
