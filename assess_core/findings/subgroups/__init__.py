"""The same question of each subgroup of the rows."""
