"""From tests to verdicts, advice and a recommendation."""
