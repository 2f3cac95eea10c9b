"""TaSc: attention classifiers with a learned, context-free score for each word."""
