"""The controls that read a table, design an experiment and run it."""
