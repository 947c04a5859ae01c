"""From a table of scores on many data sets to a ScoreTable."""
