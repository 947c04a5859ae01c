"""What drives a model: permutation importance, and the value that a column adds."""
