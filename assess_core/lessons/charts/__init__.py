"""The lessons' charts."""
