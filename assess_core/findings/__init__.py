"""From held-out predictions and a question to scores, verdicts and words. Internal."""
