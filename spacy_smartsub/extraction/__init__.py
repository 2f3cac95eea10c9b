"""Frames as rows that can be counted together: who does what to whom."""
