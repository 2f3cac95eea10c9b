"""A transformers token or text classifier as a spaCy component, so that it can be explained."""
