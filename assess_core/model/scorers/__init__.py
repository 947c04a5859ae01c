"""Trained models as plain numbers, which score prepared rows. See docs/model-format.md."""
