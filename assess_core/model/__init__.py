"""The model that is trained on all the rows, and its predictions for new ones."""
