"""A metric on one learner's validation sample: its value, and how much that could vary."""
