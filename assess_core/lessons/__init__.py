"""The simulations and worked formulas behind the classroom. Internal."""
