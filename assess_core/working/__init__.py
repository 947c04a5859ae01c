"""“Show the working”: calculations written out step by step."""
