"""The answer about marks: each model's mean, paired verdicts, and quality against cost."""
