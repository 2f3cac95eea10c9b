"""The only way to a model: variants of a sentence in, probabilities and tags out."""
