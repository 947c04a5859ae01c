"""Closer looks at finished findings: curves, single rows, training, and other tests."""
