"""The experiments that the docs report."""
