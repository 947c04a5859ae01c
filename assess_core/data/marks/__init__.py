"""Tables in which each cell is a model's mark on an item, and no column is the truth."""
