"""Readers and writers for annotated text: one module a format."""
