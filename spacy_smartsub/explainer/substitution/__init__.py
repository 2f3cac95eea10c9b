"""Choosing the words that stand in for a word."""
