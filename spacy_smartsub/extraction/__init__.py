"""Frames as events, and two views of them that can be counted: relations and findings."""
