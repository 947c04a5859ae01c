"""Textbook statistics: arrays in, small frozen results out. Internal.

Tests are two-sided, differences are a minus b, and an undefined number is NaN.
"""
