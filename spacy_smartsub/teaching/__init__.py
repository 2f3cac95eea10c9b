"""Teaching a pipeline a few corrections, and seeing what changed between two pipelines."""
