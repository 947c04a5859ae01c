"""From a table of examples to a checked Dataset."""
