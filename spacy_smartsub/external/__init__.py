"""Models that are no spaCy components: transformers pipelines, and plain functions."""
