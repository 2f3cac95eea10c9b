"""Sentences, words and tags, with no model in sight."""
