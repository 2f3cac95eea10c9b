"""Methods choose variants and combine numbers. They know no spaCy component."""
