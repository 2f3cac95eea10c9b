"""Frames and explanations, and how a Doc stores them."""
