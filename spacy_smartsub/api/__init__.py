"""`load()` and `explain()`."""
