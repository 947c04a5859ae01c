"""Carrying out a plan: its tasks, the workers and the forecast of its time."""
