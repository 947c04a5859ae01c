"""How often Assess's verdicts and intervals are wrong, on data where the truth is known."""
