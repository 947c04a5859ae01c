"""Starts the dashboard."""
