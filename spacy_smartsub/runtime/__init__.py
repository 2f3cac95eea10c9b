"""Batches, progress and optional packages."""
