"""Showing results: terminal, HTML, CSV and displaCy. All read JSON Lines records."""
