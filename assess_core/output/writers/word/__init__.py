"""The report in Word: a brief of one page, or the full paper."""
