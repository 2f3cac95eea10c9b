"""From the public corpora to the shipped models' training data."""
