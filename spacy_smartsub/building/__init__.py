"""The steps that make the shipped weights from the prepared corpora."""
