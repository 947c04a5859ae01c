"""The learners, their settings, and the preprocessing that they are fitted behind."""
