"""Small samples from large public tables, judged with the learners that people use."""
