"""From a data set to held-out predictions: learners, schemes, tuning and running. Internal."""
